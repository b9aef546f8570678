"""Time every feature through the command line and the API, with peak memory and baselines.

Usage: python benchmarks/speed.py [--full] [SECTION ...], with sections from: history commands fits
scaling. Without --full, the article's recipe runs on every tenth season and is scaled by its rows.
Each measurement has its own process, and is the best of three; for commands, only with --full.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

REPEAT_COUNT = 3
HISTORY = range(1900, 2020)
# Command line -> the same request through the API.
COMMANDS = {
    "--help": None,
    "stats": "load_stats()",
    "talent": "estimate_talent()",
    "talent --role pitching --season 1987": "estimate_talent(role='pitching', season=1987)",
    "spread": "estimate_spread()",
    "teams": "estimate_team_talent()",
    "simulate troutmi01": "simulate_season('troutmi01')",
    "simulate": "simulate_season()",
    "replacement": "estimate_replacement_level()",
    "replacement --role pitching": "estimate_replacement_level(role='pitching')",
    "war": "compute_war()",
    "project": "project_season()",
    "project --role pitching": "project_season(role='pitching')",
    "auction": "compute_auction_values()",
    "backtest --season 2025": "run_backtest(season=2025)",
    "player troutmi01": "get_player_summary('troutmi01')",
    "player ohtansh01": "get_player_summary('ohtansh01')",
    "compare troutmi01 judgeaa01": "compare_players('troutmi01', 'judgeaa01')",
    "report": "write_report()",
    "talent --season 1871-2025": "estimate_talent(season='1871-2025')",
    "replacement --season 1900-2025": "estimate_replacement_level(season='1900-2025')",
    "war --career": "compute_war(career=True)",
}
FILE_COMMANDS = ("stats", "talent", "spread", "simulate", "replacement", "war", "project")
# The API is timed on loaded tables, with its caches of results and derived lines cleared.
API_SCRIPT = """
import time, truetalent as tt
from truetalent.api.result_cache import remove_cache
{setup}
times = []
for _ in range({count} + 1):
    remove_cache()
    if {clear}:
        tt.load_dataset()._memos.clear()
    start = time.perf_counter()
    tt.{call}
    times.append(time.perf_counter() - start)
print(times[0], min(times[1:]))
"""


def time_process(*arguments, count=REPEAT_COUNT, keeps_cache=False):
    """Return the best wall time in seconds, the peak memory in MB, and the last output."""
    times = []
    for _ in range(count):
        if not keeps_cache:
            shutil.rmtree("truetalent-cache", ignore_errors=True)
        start = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            output = process.stdout.read().decode()
            _, status, usage = os.wait4(process.pid, 0)
        times.append(time.perf_counter() - start)
        if status:
            sys.exit(f"{arguments} failed: {output}")
    return min(times), usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output


def time_command(command, **options):
    return time_process("-m", "truetalent", *shlex.split(command), **options)[:2]


def time_call(call, setup="", count=REPEAT_COUNT, clear=True):
    """Return the first and the best later time of an API call, and the peak memory."""
    _, memory, output = time_process(
        "-c", API_SCRIPT.format(setup=setup, call=call, count=count, clear=clear), count=1
    )
    return *map(float, output.split()), memory


def time_recipe(seasons):
    """Return the seconds that Daub's recipe needs for `HISTORY`, given each season's lines."""
    import numpy as np
    from mixture_accuracy import load_outcomes
    from scipy import stats
    from sklearn.mixture import BayesianGaussianMixture

    import truetalent as tt

    outcomes = {season: load_outcomes(season) for season in HISTORY}
    generator, start = np.random.default_rng(0), time.perf_counter()
    for season in seasons:
        draws = np.concatenate(
            [
                stats.multinomial.rvs(line.sum(), rates, 10, generator)
                for line in outcomes[season]
                for rates in stats.dirichlet.rvs(line + tt.DAUB_PRIOR, 10, generator)
            ]
        )
        bases = draws @ [0, 0, 1, 2, 3, 4]
        draws, bases = (values[(draws[:, 0] > 0) & (bases > 0)] for values in (draws, bases))
        rates = (1 / draws[:, 0] - 1 / draws.sum(axis=1)) * bases
        with warnings.catch_warnings(action="ignore"):
            BayesianGaussianMixture(n_components=3, random_state=0).fit(np.log10(rates)[:, None])
    share = sum(len(outcomes[season]) for season in seasons) / sum(map(len, outcomes.values()))
    return (time.perf_counter() - start) / share


def report_history(options):
    first, later, memory = time_call(
        f"estimate_replacement_level(season={HISTORY}, method='mixture')", "tt.Result"
    )
    code = f"import speed; print(speed.time_recipe({HISTORY if options.full else HISTORY[5::10]}))"
    recipe = float(
        time_process(
            "-c", f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); {code}", count=1
        )[2]
    )
    print(f"Article's recipe, 1900-2019: {recipe:.1f} s")
    print(f"Mixture with intervals: {later:.2f} s ({recipe / later:.0f}x), {memory:.0f} MB")
    print(f"The same, also loading the database: {first:.2f} s ({recipe / first:.0f}x)")


def report_commands(options):
    baseline = time_process("-c", "import numpy, polars", count=10)[0]
    print(f"Baseline, importing NumPy and Polars: {baseline:.2f} s")
    print(f"{'Command':<40}{'First, s':>9}{'Ratio':>7}{'MB':>6}{'Again, ratio':>14}{'API, s':>8}")
    count = REPEAT_COUNT if options.full else 1
    for command, call in COMMANDS.items():
        seconds, memory = time_command(command, count=count)
        again = time_command(command, count=count, keeps_cache=True)[0]
        api = f"{time_call(call, count=1)[1]:.2f}" if call else "-"
        print(
            f"{command:<40}{seconds:>9.2f}{seconds / baseline:>7.1f}{memory:>6.0f}"
            f"{again / baseline:>14.1f}{api:>8}",
            flush=True,
        )


def report_fits(_):
    setup = "lines = tt.load_stats().to_polars().select('h', 'ab')"
    for call in (
        "shrink_rates(lines, successes='h', trials='ab')",
        "estimate_spread(stat='obp', method='beta-binomial')",
        "project_season(method='marcel')",
    ):
        cold, warm = (1000 * time_call(call, setup, 10, clear)[1] for clear in (True, False))
        print(f"{cold:6.1f} ms, {warm:5.1f} ms with the season's lines cached: {call}")


def write_league(path, row_count):
    """Write two seasons of simulated batting lines for 30 teams."""
    import numpy as np
    import polars as pl

    generator, index = np.random.default_rng(row_count), np.arange(row_count)
    rates = generator.dirichlet([100, 42, 17, 30, 9, 1, 7], row_count // 2)[index // 2]
    out, so, bb, singles, doubles, triples, hr = generator.multinomial(
        generator.integers(1, 700, row_count), rates
    ).T
    hits = singles + doubles + triples + hr
    counts = {
        "ab": out + so + hits,
        "h": hits,
        "2b": doubles,
        "3b": triples,
        "hr": hr,
        "bb": bb,
        "so": so,
    }
    pl.DataFrame(
        {"name": index // 2, "season": 2024 + index % 2, "team": index // 2 % 30, **counts}
    ).with_columns(
        name=pl.format("Batter {}", "name"), team=pl.format("Team {}", "team")
    ).write_csv(path)


def write_trials(path, row_count):
    """Write simulated successes out of trials, with a numeric covariate."""
    import numpy as np
    import polars as pl

    generator = np.random.default_rng(row_count)
    trials = generator.integers(0, 1000, row_count)
    successes = generator.binomial(trials, generator.beta(20, 60, row_count))
    columns = {
        "successes": successes,
        "trials": trials,
        "price": generator.uniform(1, 99, row_count).round(2),
    }
    pl.DataFrame(columns).select(
        pl.format("item-{}", pl.row_index()).alias("id"), *columns
    ).write_csv(path)


def generate_file(function_name, path, row_count):
    # A child's peak memory starts from its parent's, so this process stays small.
    code = f"import runpy; runpy.run_path({__file__!r})[{function_name!r}]({path!r}, {row_count})"
    time_process("-c", code, count=1)


def report_scaling(_):
    for row_count in (100_000, 1_000_000):
        generate_file("write_trials", "trials.csv", row_count)
        baseline = time_process(
            "-c", "import pandas; pandas.read_csv('trials.csv').to_parquet('copy.parquet')"
        )[0]
        for extra in ("", "--prior-by price"):
            seconds, memory = time_command(
                f"shrink trials.csv --successes successes --trials trials "
                f"--output rows.parquet {extra}"
            )
            print(
                f"shrink {extra:<17}{row_count:>10,} rows "
                f"{seconds:5.2f} s {memory:4.0f} MB, {seconds / baseline:.1f}x pandas",
                flush=True,
            )
    sizes = (4_000, 40_000)
    for row_count in sizes:
        generate_file("write_league", f"{row_count}.csv", row_count)
    print(
        f"{'--data':<12}"
        + "".join(f"{size:>12,} rows" for size in sizes)
        + "   Time and memory ratios"
    )
    for command in FILE_COMMANDS:
        small, large = (time_command(f"{command} --data {size}.csv") for size in sizes)
        cells = "".join(f"{seconds:7.2f} s {memory:4.0f} MB" for seconds, memory in (small, large))
        print(
            f"{command:<12}{cells}{large[0] / small[0]:7.1f}{large[1] / small[1]:6.1f}", flush=True
        )


def main():
    sections = {
        "history": report_history,
        "commands": report_commands,
        "fits": report_fits,
        "scaling": report_scaling,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", choices=sections)
    parser.add_argument("--full", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        os.environ["TRUETALENT_HOME"] = directory
        for name in options.sections or sections:
            print(f"\n== {name}", flush=True)
            sections[name](options)


if __name__ == "__main__":
    main()
