import pytest

from replications import birnbaum, brown, daub


def test_daub_numbers():
    numbers = {name: (published, ours) for name, published, ours, _ in daub.compute_numbers()}
    assert numbers["Rows"] == (708, 708)
    assert numbers["80% heuristic"][1] == pytest.approx(0.1321843895833081, abs=1e-15)
    assert numbers["Mixture level"][1] == pytest.approx(0.115, abs=0.001)


def test_daub_figures(tmp_path):
    assert daub.draw_figures(tmp_path) == pytest.approx(0.115, abs=0.006)
    assert len(list(tmp_path.glob("daub-*.png"))) == 4


def test_birnbaum_numbers():
    numbers = birnbaum.compute_numbers(birnbaum.estimate_history().to_polars())
    tolerances = {
        "Teams: SD of talent": 2e-4,
        "Lines": 1,
        "OBP, weighted": 5e-5,
        "OBP, unweighted": 2e-4,
        "SD of luck in 20 PA": 5e-5,
        "SD of talent": 3e-4,
        "SD of talent, 500 repeats": 1e-3,
        "PA to regress by": 1.5,
        "Mean to regress to": 1e-4,
        "1950-2016: mean PA": 5,
        "1993 PA": 4,
        "Comment: weighted variance": 1e-6,
        "Comment: PA": 0.2,
        "Comment: Boston's odds": 1e-4,
        "Comment: Boston's home field": 1e-4,
    }
    for name, tolerance in tolerances.items():
        published, ours = numbers[name]
        assert ours == pytest.approx(published, abs=tolerance), name


def test_brown_benchmark(shared_directory):
    ratios = brown.score_estimators(shared_directory / "published" / "brown_2005.csv")
    assert ratios["James-Stein"] == pytest.approx(0.535, abs=5e-4)
    assert ratios["shrink"] <= 0.5
    assert ratios["shrink --prior-by is_pitcher --prior-by first_half_ab"] <= 0.21
