"""Seeded combinations of options give a result or a refusal, never a traceback.

Set TRUETALENT_SWEEP_SEEDS to run more than two combinations for each command.
"""

import os
import random

import click
import polars as pl
import pytest
from leagues import simulate_league

from truetalent.cli.commands import COMMANDS
from truetalent.cli.main import program
from truetalent.errors import TrueTalentError
from truetalent.presentation.parameters import NEGATED, get_parameter

SEED_COUNT = int(os.environ.get("TRUETALENT_SWEEP_SEEDS", "2"))
FILES = ["batting.csv", "pitching.csv", "one_row.csv", "standings.csv"]
# Option name or metavar -> its ordinary values. The options' own choices are added.
VALUES = {
    "N": ["1", "2", "7", "300"],
    "YEARS": ["2024", "2023", "2025", "2023-2024"],
    "FILE": FILES,
    "COLUMN": ["name", "age", "h", "ab", "team", "estimate"],
    "PRIOR": ["30,90", "daub", "fitted"],
    "CODE": ["AL", "C", "OF"],
    "TEAM": ["T1"],
    "COUNTS": ["ab=90,h=30", "outs=0", "pa=1"],
    "NAME=HEADER": ["r=h", "era7=ERA", "name=team"],
    "SLOTS": ["C=1,P=1", "UTIL=2"],
    "STATS": ["hr,avg", "era"],
    "POINTS": ["hr=4,so=-1"],
    **{metavar: ["0.5", "0.999", "0.001"] for metavar in ("MASS", "SHARE", "INNINGS")},
    "player": ["Player 1"],
    "encoding": ["utf-8", "hex", "utf-16"],
    "output": ["out.csv", "out.xlsx", "out.json", "out.parquet"],
    "plot": ["out.svg"],
    "save_prior": ["out.json"],
}
EXTREME_VALUES = [
    "",
    "0",
    "-1",
    "nan",
    "inf",
    "1e308",
    "9" * 41,
    "0.9999999999999999",
    "~name",
    "*",
]


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    directory, index = tmp_path_factory.mktemp("sweep"), pl.int_range(pl.len())
    batting = pl.concat(
        simulate_league(season, 30)[0].with_columns(
            season=season,
            name=pl.format("Player {}", index),
            team=pl.format("T{}", index % 3),
            league=pl.lit("AL"),
            age=season - 2002 + index % 12,
        )
        for season in (2023, 2024)
    )
    batting.write_csv(directory / "batting.csv")
    batting.head(1).write_csv(directory / "one_row.csv")
    pitching = batting.with_columns(outs=pl.col("ab") - pl.col("h"), er=pl.col("h") // 2)
    pitching.drop("ab").write_csv(directory / "pitching.csv")
    (directory / "standings.csv").write_text("Team,W,L\nT0,9,3\nT1,6,6\nT2,3,9\n")
    return directory


def draw_arguments(name, generator):
    command = COMMANDS[name]
    files = generator.choice([FILES[:1], FILES[:2], FILES[:2], FILES[1:2], FILES[2:3]])
    arguments = [name, *(f"--data={file}" for file in (FILES[3:] if name == "teams" else files))]
    if name == "shrink":
        arguments = [name, files[0], "--successes=hr", "--trials=h"]
    elif command.arguments:
        arguments += [f"Player {index}" for index in range(len(command.arguments))]
    elif name == "report":
        arguments.append("--output=out.html")
    options = f"{command.options} {command.display_options}".split()
    for option in generator.sample(options, generator.randint(1, 3)):
        parameter, flag = get_parameter(option, command.function), option.replace("_", "-")
        if parameter.metavar in ("", NEGATED):
            arguments.append(f"--no-{flag}" if parameter.metavar else f"--{flag}")
            continue
        values = parameter.choices or VALUES.get(option) or VALUES.get(parameter.metavar, ["all"])
        values = EXTREME_VALUES if generator.random() < 0.2 else values
        arguments.append(f"--{flag}={generator.choice(values)}")
    return arguments


# `download` would use the network.
@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "download"])
@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_options_give_a_result_or_a_refusal(name, seed, input_directory, monkeypatch, capfd):
    monkeypatch.chdir(input_directory)
    arguments = draw_arguments(name, random.Random(f"{name} {seed}"))
    try:
        program.main(arguments, standalone_mode=False)
    except (TrueTalentError, click.ClickException) as error:
        message = str(error)
    except Exception as error:
        error.add_note(f"truetalent {arguments}")
        raise
    else:
        message = "".join(capfd.readouterr())
    assert message, arguments
