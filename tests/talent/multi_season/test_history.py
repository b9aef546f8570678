import numpy as np
import polars as pl
import pytest
from careers import build_dataset, simulate_careers, transform_tables, truncate_seasons
from leagues import MEAN_RATES

from truetalent.data.population import POPULATION_KEYS, Population
from truetalent.errors import InsufficientDataError
from truetalent.inference.distributions import NormalRates
from truetalent.providers.lahman import load_builtin_dataset
from truetalent.roles import EVENT_NAMES
from truetalent.stats.events import count_events
from truetalent.stats.player_seasons import PlayerSeasons, build_player_seasons
from truetalent.talent.multi_season.history import History

LAHMAN = load_builtin_dataset()
ON_BASE = np.isin(EVENT_NAMES["batting"], ("bb", "single", "double", "triple", "hr"))
SOFTBALL_RATES = np.array([0.4, 0.03, 0.06, 0.3, 0.1, 0.03, 0.08])


def select_lines(dataset, role, seasons):
    """Return the lines in the order of their populations."""
    lines = build_player_seasons(dataset, Population(role, tuple(seasons))).frame
    return lines.filter("is_in_role").sort(*POPULATION_KEYS, "player_id")


def estimate_event_rates(dataset, role, lines, look_ahead=True):
    seasons = PlayerSeasons(dataset, Population(role, ()), lines)
    history = History(seasons)
    parts = [
        history.estimate_rates(part.frame, look_ahead=look_ahead)
        for part in seasons.split_populations().values()
    ]
    return NormalRates(
        *(np.concatenate([getattr(p, name) for p in parts]) for name in ("rates", "covariance"))
    )


@pytest.mark.parametrize("role", ["batting", "pitching"])
@pytest.mark.parametrize("season", [1893, 1911, 1930, 2019])
def test_rates_are_probabilities_that_average_to_the_league(role, season):
    lines = select_lines(LAHMAN, role, [season]).filter(league_group="main")
    posterior, events = estimate_event_rates(LAHMAN, role, lines), count_events(lines, role)
    assert posterior.rates.min() >= 0
    assert posterior.rates.sum(axis=1) == pytest.approx(1)
    assert np.linalg.eigvalsh(posterior.covariance).min() > -1e-12
    # Strikeouts merge into outs where any line lacks them.
    pooled = np.average(posterior.rates, axis=0, weights=events.sum(axis=1))
    assert pooled[2:] == pytest.approx(events.sum(axis=0)[2:] / events.sum(), abs=0.003)


@pytest.mark.parametrize(("look_ahead", "last_season"), [(False, 2016), (True, 2025)])
def test_estimate_ignores_other_rows_row_order_and_unused_seasons(look_ahead, last_season):
    lines = select_lines(LAHMAN, "batting", [2012, 2016, 2018])
    is_selected = lines.select(pl.col("season").eq(2016) & pl.col("team").eq("LAA")).to_series()
    expected = estimate_event_rates(LAHMAN, "batting", lines, look_ahead)
    changed = transform_tables(truncate_seasons(LAHMAN, last_season), pl.DataFrame.reverse)
    actual = estimate_event_rates(changed, "batting", lines.filter(is_selected))
    assert actual.rates == pytest.approx(expected.rates[is_selected.to_numpy()], abs=1e-12)
    assert actual.covariance == pytest.approx(expected.covariance[is_selected.to_numpy()])


@pytest.mark.parametrize(
    ("spread", "mean_rates"), [(0.1, MEAN_RATES), (0.4, MEAN_RATES), (0.3, SOFTBALL_RATES)]
)
def test_recovers_talent_in_a_league_with_its_own_mean_and_spread(spread, mean_rates):
    batting, true_rates = simulate_careers(0, spread=spread, mean_rates=mean_rates)
    dataset = build_dataset(batting=batting)
    lines = select_lines(dataset, "batting", [2024])
    posterior = estimate_event_rates(dataset, "batting", lines)
    talent = true_rates[-lines.height :, 2:].sum(axis=1)
    errors = posterior.rates @ ON_BASE - talent
    raw_errors = ((lines["h"] + lines["bb"]) / lines["pa"]).to_numpy() - talent
    assert abs(errors.mean()) < 0.004
    # What remains is the luck of the whole league.
    assert np.average(errors - raw_errors, weights=lines["pa"]) == pytest.approx(0, abs=0.0003)
    assert errors.std() < 0.9 * raw_errors.std()
    sd = np.sqrt(posterior.covariance @ ON_BASE @ ON_BASE)
    assert 0.68 < (np.abs(errors) < 1.2816 * sd).mean() < 0.92


def test_negro_league_has_its_own_baseline():
    lines = select_lines(LAHMAN, "batting", [1943]).filter(league_group="NN2")
    rates = estimate_event_rates(LAHMAN, "batting", lines).rates
    assert np.isfinite(rates).all()
    assert (
        lines["name"][int(rates[:, EVENT_NAMES["batting"].index("hr")].argmax())] == "Josh Gibson"
    )


@pytest.mark.parametrize(
    ("transform", "reason"),
    [
        (lambda lines: lines.filter(season=2024), "no earlier seasons"),
        (lambda lines: lines.filter(season=2024).with_columns(season=None), "no seasons"),
        (lambda lines: lines.filter(pl.col("player_id") < "batter00012"), "40 players"),
        (lambda lines: lines.drop("bb"), "needs BB"),
        (lambda lines: lines.with_columns(pl.col("season") - 140), "through 1900"),
    ],
)
def test_unsupported_lines_get_a_reason(transform, reason):
    dataset = build_dataset(batting=transform(simulate_careers(0, player_count=60)[0]))
    lines = select_lines(dataset, "batting", [dataset.get_table("batting")["season"].max()])
    with pytest.raises(InsufficientDataError, match=reason):
        estimate_event_rates(dataset, "batting", lines, look_ahead=False)


def test_look_ahead_lowers_the_error_and_covers_the_first_season():
    batting, true_rates = simulate_careers(0)
    dataset, talent = build_dataset(batting=batting), true_rates[:, 2:].sum(axis=1).reshape(6, -1)
    first, smoothed, filtered = (
        estimate_event_rates(dataset, "batting", select_lines(dataset, "batting", [year]), flag)
        for year, flag in ((2019, True), (2020, True), (2020, False))
    )
    filtered_error = (filtered.rates @ ON_BASE - talent[1]).std()
    assert (smoothed.rates @ ON_BASE - talent[1]).std() < 0.95 * filtered_error
    assert (first.rates @ ON_BASE - talent[0]).std() < filtered_error


def test_unrecorded_nested_counts_do_not_inflate_their_totals():
    batting = simulate_careers(0)[0].with_columns(ibb=pl.col("bb") // 4)
    is_hidden = (pl.col("season") == 2024) & (pl.col("player_id") < "batter00100")
    partial = batting.with_columns(pl.when(~is_hidden).then(pl.col("hr", "ibb")))
    expected, actual = (
        estimate_event_rates(dataset, "batting", select_lines(dataset, "batting", [2024])).rates
        for dataset in (build_dataset(batting=batting), build_dataset(batting=partial))
    )
    assert actual[:100].mean(axis=0) == pytest.approx(expected[:100].mean(axis=0), abs=0.002)


def test_seasons_that_the_league_skipped_do_not_shift_talent():
    batting = simulate_careers(0)[0].with_columns(age=pl.col("season") - 1994)
    expected, actual = (
        estimate_event_rates(dataset, "batting", select_lines(dataset, "batting", [2024])).rates
        for dataset in (
            build_dataset(batting=batting),
            build_dataset(batting=batting.filter(~pl.col("season").is_between(2021, 2023))),
        )
    )
    assert actual.mean(axis=0) == pytest.approx(expected.mean(axis=0), abs=0.003)


def test_seasons_in_another_negro_league_are_not_missed_seasons():
    lines = select_lines(LAHMAN, "batting", [1931]).filter(league_group="IND")
    rates = estimate_event_rates(LAHMAN, "batting", lines).rates
    out_rates = rates[:, EVENT_NAMES["batting"].index("out")]
    assert (out_rates < out_rates[lines["player_id"].index_of("wilsoju99")]).sum() < 4
