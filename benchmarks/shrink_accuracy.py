"""Score `shrink` against the Bayes rule on simulated populations, and measure its time and memory.

Usage: python benchmarks/shrink_accuracy.py [--repeats N] [SECTION ...], with sections from: shapes
small seasons stopping scaling. Run scaling alone: it measures wall time.
"""

import argparse
import contextlib
import runpy
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy import special

import truetalent as tt

METHODS = ("beta-binomial", "adaptive")
# True values for means whose standard errors are near 1. Rates use 0.35 times these as logits.
SHAPES = {
    "normal": lambda g, n: g.normal(size=n),
    "beta": lambda g, n: (special.logit(g.beta(6, 14, n)) + 0.85) / 0.35,
    "t(3)": lambda g, n: g.standard_t(3, n),
    "skewed": lambda g, n: 2 * g.exponential(size=n) - 2,
    "bimodal": lambda g, n: g.choice([-2, 2], n) + g.normal(0, 0.5, n),
    "95% null": lambda g, n: (g.random(n) < 0.05) * g.normal(0, 4, n),
    "2% outliers": lambda g, n: g.normal(0, 0.6, n) + (g.random(n) < 0.02) * g.normal(7, 1, n),
}


def draw_talent(generator, shape, kind, row_count):
    values = SHAPES[shape](generator, row_count)
    return special.expit(0.35 * values - 0.85) if kind == "rates" else values


def draw_rows(generator, talent, kind):
    """Return columns that are named after the parameters of `shrink_rates`."""
    if kind == "rates":
        trials = np.rint(np.exp(generator.uniform(np.log(10), np.log(300), len(talent))))
        return {"successes": generator.binomial(trials.astype(int), talent), "trials": trials}
    errors = generator.uniform(0.5, 1.5, len(talent))
    return {"mean": generator.normal(talent, errors), "standard_error": errors}


def shrink_columns(columns, method=None):
    """Return the estimates, lower bounds and upper bounds."""
    result = tt.shrink_rates(pl.DataFrame(columns), method=method, **{n: n for n in columns})
    return result.to_polars().select("estimate", "lower", "upper").to_numpy().T


def discretize_prior(shape, kind):
    """Return the support and weights of the true prior, from a fine histogram of draws."""
    draws = draw_talent(np.random.default_rng(1), shape, kind, 1_000_000)
    bins = np.unique(np.rint(draws / (0.002 if kind == "rates" else 0.04)), return_inverse=True)[1]
    return np.bincount(bins, draws) / np.bincount(bins), np.bincount(bins)


def apply_bayes_rule(columns, support, weights):
    first, second = (values[:, None] for values in columns.values())
    if "trials" in columns:
        logs = special.xlogy(first, support) + special.xlog1py(second - first, -support)
    else:
        logs = -(((first - support) / second) ** 2) / 2
    return special.softmax(logs + np.log(weights), axis=1) @ support


def score_shape(shape, kind, method, row_count, repeat_count):
    """Return RMSE over the Bayes rule's, and coverage of all rows and of the most extreme 2%."""
    generator, prior, totals = np.random.default_rng(0), discretize_prior(shape, kind), np.zeros(4)
    for _ in range(repeat_count):
        talent = draw_talent(generator, shape, kind, row_count)
        columns = draw_rows(generator, talent, kind)
        estimate, lower, upper = shrink_columns(columns, method)
        first, second = columns.values()
        observed = first / second if kind == "rates" else first
        extreme = np.abs(observed - np.median(observed)).argsort()[-max(row_count // 50, 1) :]
        is_covered = (lower <= talent) & (talent <= upper)
        errors = np.array([estimate, apply_bayes_rule(columns, *prior)]) - talent
        totals += [*(errors**2).sum(axis=1), is_covered.mean(), is_covered[extreme].mean()]
    return (totals[0] / totals[1]) ** 0.5, *totals[2:] / repeat_count


def report_shapes(repeat_count, row_count=2000):
    print(f"RMSE ratio, coverage, and coverage of extremes: {' | '.join(METHODS)}")
    for kind in ("means", "rates"):
        for shape in SHAPES:
            scores = (score_shape(shape, kind, m, row_count, repeat_count) for m in METHODS)
            cells = " | ".join("{:.3f} {:6.1%} {:6.1%}".format(*score) for score in scores)
            print(f"{kind} {shape:<12} {cells}", flush=True)


def report_small(repeat_count):
    report_shapes(5 * repeat_count, 12)


def compare_methods(cases):
    """Return the adaptive RMSE over beta-binomial's, for (columns, truth, weights) `cases`."""
    totals = np.zeros(2)
    for columns, truth, weights in cases:
        for index, method in enumerate(METHODS):
            totals[index] += np.nansum(weights * (shrink_columns(columns, method)[0] - truth) ** 2)
    return (totals[1] / totals[0]) ** 0.5


def pair_seasons(season):
    """Return a season's times on base, and the same players' OBP and trials in the next."""
    successes = pl.sum_horizontal("h", "bb", "hbp")
    trials = pl.sum_horizontal("ab", "bb", "hbp", "sf")
    lines, later = (
        tt.load_stats(season=year, min_trials=1)
        .to_polars()
        .select("player_id", successes=successes, trials=trials)
        for year in (season, season + 1)
    )
    later = lines.select("player_id").join(later, "player_id", "left", maintain_order="left")
    columns = {name: lines[name].to_numpy() for name in ("successes", "trials")}
    return columns, (later["successes"] / later["trials"]).to_numpy(), later["trials"].to_numpy()


def report_seasons(_):
    for seasons in (range(2005, 2014), range(2014, 2019), range(2021, 2025)):
        ratio = compare_methods(map(pair_seasons, seasons))
        print(f"OBP of {seasons[0]}-{seasons[-1]} against the next season: {ratio:.3f}", flush=True)


# Whether a row stops after a block of 10 trials, given its successes and trials so far.
STOPPING_RULES = {
    "at 15 successes": lambda g, s, n: s >= 15,
    "at 50 trials if below average": lambda g, s, n: (n == 50) & (s < 0.3 * n),
    "whenever below 0.25": lambda g, s, n: (n >= 20) & (s < 0.25 * n),
    "whenever significant": lambda g, s, n: s - 0.3 * n > 1.64 * np.sqrt(0.21 * n),
    "more often when behind": lambda g, s, n: g.random(len(s)) < np.where(s < 0.3 * n, 0.15, 0.02),
    "by the posterior mean": lambda g, s, n: (
        g.random(len(s)) < special.expit(9 - 40 * (s + 9) / (n + 30))
    ),
    "at random after 100 trials": lambda g, s, n: (
        (n >= 100) & (g.random(len(s)) < special.expit(5 - 20 * s / n))
    ),
}


def simulate_stopping(generator, rule, prior_size, row_count=1000):
    talent = generator.beta(0.3 * prior_size, 0.7 * prior_size, row_count)
    successes, trials = np.zeros((2, row_count))
    is_active = np.ones(row_count, dtype=bool)
    for _ in range(30):
        successes += is_active * generator.binomial(10, talent)
        trials += is_active * 10
        is_active &= ~STOPPING_RULES[rule](generator, successes, trials)
    return {"successes": successes, "trials": trials}, talent, 1


def report_stopping(repeat_count):
    generator, sizes = np.random.default_rng(0), (15, 60, 300)
    print(f"RMSE over beta-binomial's, for priors worth {sizes} trials")
    for rule in STOPPING_RULES:
        ratios = (
            compare_methods(simulate_stopping(generator, rule, size) for _ in range(repeat_count))
            for size in sizes
        )
        print(f"Stop {rule:<30}", *(f"{ratio:.3f}" for ratio in ratios), flush=True)


def write_table(path, shape, kind, row_count):
    generator = np.random.default_rng(0)
    talent, groups = draw_talent(generator, shape, kind, row_count), np.arange(row_count) % 100
    effects = generator.normal(0, 0.3, 100)[groups] if "groups" in path else 0
    talent = special.expit(special.logit(talent) + effects) if kind == "rates" else talent + effects
    pl.DataFrame(draw_rows(generator, talent, kind)).with_columns(
        id=pl.format("item-{}", pl.row_index()), group=pl.format("g{}", pl.Series(groups))
    ).write_csv(path, float_precision=5)


def report_scaling(_):
    time_process = runpy.run_path(Path(__file__).with_name("speed.py"))["time_process"]
    flags = {
        "rates": "--successes successes --trials trials",
        "means": "--mean mean --standard-error standard_error",
    }
    sizes = (("plain", 100_000), ("plain", 1_000_000), ("groups", 1_000_000))
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        for name, row_count in sizes:
            for kind, shape in ((k, s) for k in flags for s in ("normal", "t(3)", "95% null")):
                # A child's peak memory starts from its parent's, so this process stays small.
                arguments = f"{name}.csv", shape, kind, row_count
                code = f"import runpy; runpy.run_path({__file__!r})['write_table'](*{arguments})"
                time_process("-c", code, count=1)
                command = f"-m truetalent shrink {name}.csv {flags[kind]} --output rows.csv"
                command += " --prior-by group" if name == "groups" else ""
                seconds, memory, _ = time_process(*command.split(), count=1)
                label = f"{row_count:>9,} {kind} {shape:<9}{name:<7}"
                print(f"{label}{seconds:5.2f} s {memory:4.0f} MB", flush=True)


def main():
    sections = {
        "shapes": report_shapes,
        "small": report_small,
        "seasons": report_seasons,
        "stopping": report_stopping,
        "scaling": report_scaling,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", choices=sections)
    parser.add_argument("--repeats", type=int, default=20)
    options = parser.parse_args()
    for name in options.sections or sections:
        print(f"\n== {name}", flush=True)
        sections[name](options.repeats)


if __name__ == "__main__":
    main()
