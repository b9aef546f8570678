import json
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from leagues import simulate_league
from polars.testing import assert_frame_equal

import truetalent as tt

STORED_PRIORS = sorted((Path(__file__).parent / "stored_priors").glob("*.json"))
# The first row's estimate and SD in release 0.1.0.
RELEASED_ESTIMATES = {
    "beta-binomial": (0.369918655, 0.023494893),
    "birnbaum": (0.369722716, 0.022887703),
    "dirichlet": (0.377163354, 0.026946438),
    "expected": (0.344908118, 0.013376328),
    "multivariate": (0.372397515, 0.017681223),
}


@pytest.mark.parametrize("method", [None, "birnbaum", "beta-binomial", "dirichlet"])
@pytest.mark.parametrize("stat", ["woba", "obp", "rc_per_out"])
def test_saved_prior_gives_a_subset_the_full_league_estimates(tmp_path, method, stat):
    lines, _ = simulate_league(0, 200)
    leaders = lines.filter(pl.col("h") > 120)
    full = tt.estimate_talent(
        data=lines, stat=stat, method=method, save_prior=tmp_path / "prior.json"
    )
    subset = tt.estimate_talent(data=leaders, prior=tmp_path / "prior.json")
    assert_frame_equal(
        subset.to_polars(), full.to_polars().join(leaders, on="player_id", how="semi")
    )
    assert subset.population == full.population


def test_leaderboard_is_pointed_to_the_fix():
    lines, _ = simulate_league(0, 60, trial_range=(500, 700))
    assert "`save_prior`" in " ".join(tt.estimate_talent(data=lines).notes)


def test_prior_for_another_stat_is_refused():
    lines, _ = simulate_league(0, 30)
    with pytest.raises(tt.InputError, match="saved for batting obp"):
        tt.estimate_talent(
            data=lines, stat="avg", prior=tt.estimate_talent(data=lines, stat="obp").prior
        )


def test_shrink_prior_applies_to_new_rows():
    lines, _ = simulate_league(0, 50)
    lines = lines.with_columns(group=pl.format("g{}", pl.col("ab") % 2))
    fit = tt.shrink_rates(lines, successes="h", trials="ab", prior_by="group")
    new = tt.shrink_rates(lines.head(1), successes="h", trials="ab", prior=fit.prior)
    assert_frame_equal(new.to_polars(), fit.to_polars().head(1))


@pytest.mark.parametrize("path", STORED_PRIORS, ids=lambda path: path.stem)
def test_version_1_files_give_the_same_estimates(path):
    lines, _ = simulate_league(0, 30)
    lines = lines.with_columns(xwoba=0.2 + pl.col("h") / pl.col("ab") / 2)
    rows = tt.estimate_talent(data=lines, prior=path).to_polars()
    assert rows.select("estimate", "sd").row(0) == pytest.approx(RELEASED_ESTIMATES[path.stem])


def test_future_version_is_refused(tmp_path):
    (tmp_path / "prior.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(tt.InputError, match="format version 2"):
        tt.read_prior(tmp_path / "prior.json")


@given(offset=st.integers(0, 5000), junk=st.binary(min_size=1, max_size=8))
def test_damaged_file_is_refused_or_unchanged(tmp_path_factory, offset, junk):
    content, path = STORED_PRIORS[0].read_bytes(), tmp_path_factory.mktemp("prior") / "prior.json"
    offset %= len(content)
    path.write_bytes(content[:offset] + junk + content[offset + 1 :])
    try:
        tt.write_prior(tt.read_prior(path), path)
    except tt.InputError:
        return
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    "content", ["", "[]", "null", "[" * 100_000, '{"format_version": 1}'], ids=len
)
def test_other_json_is_refused(tmp_path, content):
    (tmp_path / "prior.json").write_text(content)
    with pytest.raises(tt.InputError, match="not an intact prior"):
        tt.read_prior(tmp_path / "prior.json")
