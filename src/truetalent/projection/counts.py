"""Every count of a season line from its event rates and the player's history."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from truetalent.arrays import FloatArray, IntArray, NamedArrays, divide
from truetalent.projection.line_draws import round_randomly
from truetalent.roles import COUNTS, OPTIONAL_COUNTS, PLAYING_TIME, TRIAL_COUNT
from truetalent.stats.events import build_increments
from truetalent.stats.formulas import Formula, Line
from truetalent.talent.multi_season.careers import Careers
from truetalent.talent.multi_season.panel import Panel
from truetalent.talent.multi_season.rates import tabulate_count


@dataclass(frozen=True)
class _Rule:
    """A count is its `base` plus a regressed rate times its `exposure`.

    In draws, its variance is a Poisson count's plus `overdispersion` times its mean.
    """

    exposure: Formula
    prior_exposure: float
    decay: float = 0.6
    base: Formula = lambda x: 0
    overdispersion: float = 0.0


def _count_runners(x: Line) -> FloatArray:
    return np.asarray(x.times_on_base - x.hr)


def _estimate_runs(x: Line) -> FloatArray:
    """Return linear-weights runs, whose scale each league's rate corrects."""
    return np.asarray(0.5 * x.h + 0.9 * x.hr + 0.33 * (x.bb + x.hbp) - 0.085 * x.outs)


def _count_outs_in_play(x: Line) -> FloatArray:
    return np.asarray(x.bf - x.times_on_base - x.so)


_PLAY_RULES = {
    "batted_balls": _Rule(lambda x: x.trials - x.so - x.bb - x.hbp, 100),
    "ground_balls": _Rule(lambda x: x.batted_balls, 90),
    "pitch_count": _Rule(lambda x: x.trials, 100),
    "swinging_strikes": _Rule(lambda x: x.pitch_count, 300),
}
# In order of evaluation: an exposure may read the counts before it.
_RULES: Mapping[str, Mapping[str, _Rule]] = {
    "batting": {
        "g": _Rule(lambda x: x.pa, 60),
        "r": _Rule(_count_runners, 250, base=lambda x: x.hr),
        "rbi": _Rule(lambda x: x.total_bases - 1.5 * x.hr + 0.1 * x.ab, 400, base=lambda x: x.hr),
        "sb": _Rule(_count_runners, 20, 0.5, overdispersion=1.5),
        "cs": _Rule(_count_runners, 70, 0.5, overdispersion=0.3),
        "gidp": _Rule(lambda x: x.ab - x.hr, 600),
    },
    "pitching": {
        "outs": _Rule(_count_outs_in_play, 1500, base=lambda x: x.so),
        "r": _Rule(_estimate_runs, 600, 0.8),
        "er": _Rule(_estimate_runs, 600, 0.8),
        "g": _Rule(lambda x: x.bf, 10, 0.2),
        "gs": _Rule(lambda x: x.g, 0.5, 0.2),
        "sv": _Rule(lambda x: x.g - x.gs, 25, 0.35, overdispersion=9),
        "w": _Rule(lambda x: 1.9 * x.outs - 0.9 * x.run_outs, 1500),
        "l": _Rule(lambda x: 0.1 * x.outs + 0.9 * x.run_outs, 1500),
        **dict.fromkeys(("sh", "sf", "gidp"), _Rule(_count_outs_in_play, 500)),
    },
}
# The rates of these counts change with age, quality and role, beyond their exposures.
ADJUSTED_COUNTS = {"batting": ("r", "rbi", "sb", "cs", "gidp"), "pitching": ("w", "l", "sv")}
# Keeps a linear exposure positive for a player far from the league's mean.
_MINIMUM_EXPOSURE = 0.002


def _read_counts(counts: Mapping[str, FloatArray], runs_per_out: FloatArray) -> Line:
    def get_count(name: str) -> FloatArray:
        if name == "run_outs":
            # The outs in which the league allows the same runs.
            return np.asarray(_estimate_runs(line) / runs_per_out)
        return (
            np.nan_to_num(counts[name]) if name in (*OPTIONAL_COUNTS, "hr", "gs") else counts[name]
        )

    line = Line(get_count)
    return line


def derive_counts(
    panel: Panel, careers: Careers, rows: IntArray, event_rates: FloatArray
) -> dict[str, FloatArray]:
    """Return each count per unit of playing time, NaN if the last season did not record it."""
    role, league = panel.role, panel.league
    history = {**panel.counts, TRIAL_COUNT[role]: panel.counts["trials"]}
    seasons = careers.season[rows] - panel.first_season
    increments = build_increments(role)
    counts = {name: event_rates @ increments[name] for name in COUNTS[role] if name in increments}
    runs_per_out = np.ones(len(panel.progress))
    if role == "pitching":
        runs = _estimate_runs(_read_counts(history, runs_per_out))
        runs_per_out = league.tabulate_rates(runs, history["outs"])[1].clip(0.01)
    past = _read_counts(history, runs_per_out[league.season_index])
    future = _read_counts(counts, runs_per_out[seasons])
    counts |= dict.fromkeys(_PLAY_RULES, np.full(len(rows), np.nan))
    counts["trials"] = counts[TRIAL_COUNT[role]]
    has_plays = not np.isnan(history.get("batted_balls", np.nan)).all()
    for name, rule in {**_RULES[role], **(_PLAY_RULES if has_plays else {})}.items():
        excess = history[name] - rule.base(past)
        tabulated = tabulate_count(panel, excess, rule.exposure(past))
        rates = tabulated.regress(panel, careers, rule.prior_exposure, rule.decay)[rows]
        exposure = np.maximum(rule.exposure(future), _MINIMUM_EXPOSURE)
        derived = rule.base(future) + rates * exposure
        counts[name] = (
            np.where(np.isnan(derived), counts[name], derived) if name == "outs" else derived
        )
    if role == "pitching":
        counts["gs"] = np.where(counts["gs"] > counts["g"], counts["g"], counts["gs"])
        counts["er"] = np.where(counts["er"] > counts["r"], counts["r"], counts["er"])
    unit = counts[PLAYING_TIME[role]]
    for name in set(COUNTS[role]) - {TRIAL_COUNT[role], PLAYING_TIME[role], "ab"}:
        is_known = league.find_recorded(history[name], history["trials"])
        counts[name] = np.where(is_known[seasons], counts[name], np.nan)
    return {name: counts[name] / unit for name in COUNTS[role]}


def draw_other_counts(
    role: str,
    drawn: NamedArrays,
    expected: NamedArrays,
    game_limit: float,
    generator: np.random.Generator,
) -> NamedArrays:
    """Add runs, steals, wins and the like to `drawn` event counts, given the `expected` lines.

    Each count follows its exposure in the draw, so a season of many home runs has many RBI.
    """
    counts, time_name = dict(drawn), PLAYING_TIME[role]
    time_ratio, runs_per_out = divide(drawn[time_name], expected[time_name]), np.ones(1)
    if role == "pitching":
        runs = _estimate_runs(_read_counts(expected, runs_per_out))
        runs_per_out = divide(runs, expected["outs"]).clip(0.01)
    line, mean_line = (_read_counts(values, runs_per_out) for values in (counts, expected))
    means = {}
    for name, rule in _RULES[role].items():
        if name == time_name:
            continue
        if name in ("g", "gs"):
            counts[name] = round_randomly(np.fmax(expected[name], 0) * time_ratio, generator)
            continue
        mean_exposure = rule.exposure(mean_line)
        ratio = divide(np.maximum(rule.exposure(line), 0), mean_exposure)
        ratio = np.where(mean_exposure > 0, ratio, time_ratio)
        means[name] = np.fmax(expected[name] - rule.base(mean_line), 0) * ratio
        if rule.overdispersion:
            means[name] = generator.gamma(means[name] / rule.overdispersion, rule.overdispersion)
        counts[name] = rule.base(line) + 1.0 * generator.poisson(means[name])
    counts["g"] = counts["g"].clip(time_ratio > 0, np.ceil(game_limit))
    if role == "pitching":
        counts["r"] = counts["er"] + generator.poisson((means["r"] - means["er"]).clip(0))
        remaining = np.where(np.isnan(expected["g"]), np.inf, counts["g"])
        counts["gs"] = np.minimum(counts["gs"], remaining)
        for name in ("w", "l", "sv"):
            counts[name] = np.minimum(counts[name], remaining)
            remaining = remaining - counts[name]
    for name in _PLAY_RULES.keys() & expected.keys():
        counts[name] = np.round(expected[name] * time_ratio)
    return {name: np.where(np.isnan(expected[name]), np.nan, counts[name]) for name in COUNTS[role]}
