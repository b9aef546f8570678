import inspect
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import truetalent as tt
from truetalent.cli.commands import COMMANDS
from truetalent.cli.flags import format_flags
from truetalent.cli.main import program
from truetalent.inference.subsampling import REGRESSION_TARGETS
from truetalent.presentation.parameters import PARAMETERS
from truetalent.projection.season_projections import PROJECTION_METHODS
from truetalent.talent.estimators import ESTIMATORS
from truetalent.value.replacement.levels import REPLACEMENT_METHODS
from truetalent.value.war.runs import PITCHING_BASES

PROGRAM = [sys.executable, "-m", "truetalent"]
EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
STORED_PRIOR = Path(__file__).parents[1] / "talent" / "stored_priors" / "beta-binomial.json"
PLAYER = "player_id name season team"
ESTIMATES = "observed estimate lower upper"
# Command -> arguments, and the columns that its records must carry.
CASES = {
    "stats": (
        [],
        f"{PLAYER} pa ab h doubles triples hr bb hbp so avg obp slg woba rc rc_per_out",
    ),
    "talent": ([], f"player_id name season team stat trials {ESTIMATES}"),
    "spread": (
        [],
        "season stat method player_count sd_observed sd_luck sd_talent lower upper prior_trials",
    ),
    "teams": ([], f"season team wins losses {ESTIMATES} expected_wins runs expected_runs"),
    "simulate": (["Aaron Judge"], "stat observed mean median lower upper"),
    "replacement": ([], "season role method level lower upper league_ratio runs_below_average"),
    "war": (
        [],
        "player_id name season team batting_runs pitching_runs war talent_war talent_war_lower",
    ),
    "project": ([], "player_id name season age pa hr woba woba_lower woba_upper war"),
    "auction": ([], "player_id name team position dollars hr_dollars"),
    "backtest": (["--season", "2025"], "role stat system player_count rmse marcel_ratio coverage"),
    "player": (["Shohei Ohtani"], f"player_id season role {ESTIMATES} war"),
    "compare": (["Aaron Judge", "Juan Soto"], "stat difference lower upper probability_better"),
    "shrink": (
        [str(EXAMPLES / "free_throws.csv"), "--successes", "FT", "--trials", "FTA"],
        f"FT {ESTIMATES}",
    ),
}


def run_program(*arguments, **options):
    return subprocess.run([*PROGRAM, *arguments], capture_output=True, encoding="utf-8", **options)


@pytest.mark.parametrize("name", COMMANDS)
def test_options_are_the_function_parameters(name):
    command = COMMANDS[name]
    function = getattr(tt, command.function)
    parameters = {parameter.name for parameter in program.commands[name].params}
    assert parameters - set(command.display_options.split()) == set(
        inspect.signature(function).parameters
    )


@pytest.mark.parametrize("name", CASES)
def test_command_has_records_a_table_and_a_chart(name, tmp_path):
    arguments, columns = CASES[name]
    outputs = ["--output", str(tmp_path / "rows.json"), "--plot", str(tmp_path / "chart.png")]
    result = CliRunner().invoke(
        program, [name, *arguments, *outputs, "--format", "table"], catch_exceptions=False
    )
    assert 40 < max(map(len, result.stdout.split("\n"))) <= 80
    assert set(columns.split()) <= json.loads((tmp_path / "rows.json").read_bytes())[0].keys()
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("talent --stat vibes", "Unknown stat 'vibes'"),
        ("talent --season 1800", "covers 1871-2025"),
        ("talent --season 2020-2010", "ascending range"),
        ("talent --population-min-trials 9000", "Lower --population-min-trials"),
        ("talent --stat k% --season 1884 --league UA", "not recorded"),
        ("talent --interval 80", "between 0 and 1"),
        ("stats --output absent/rows.csv", "does not exist"),
        ("stats --plot chart.gif", ".png"),
        ("stats --data absent.csv", "absent.csv"),
        ("simulate --line ab=3,h=4", "above ab"),
        ("stats --bogus", "--bogus"),
    ],
)
def test_mistake_gets_one_message_and_status_2(arguments, message, tmp_path):
    process = run_program(*arguments.split(), cwd=tmp_path)
    assert (process.returncode, process.stdout) == (2, "")
    assert process.stderr.count("\n") == 1
    assert message in process.stderr
    assert not list(tmp_path.iterdir())


def test_help_imports_no_numeric_library():
    script = (
        "import sys, truetalent, truetalent.cli.main; print({'numpy', 'polars'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
    assert "Examples:" in run_program().stdout


def test_shell_completion():
    assert "complete" in run_program("--show-completion", "bash").stdout
    variables = {
        "_TRUETALENT_COMPLETE": "bash_complete",
        "COMP_WORDS": "truetalent talent --stat wo",
        "COMP_CWORD": "3",
    }
    assert "woba" in run_program(env=os.environ | variables).stdout


def test_json_is_alone_on_standard_output():
    assert len(json.loads(run_program("teams", "--format", "json").stdout)) == 30


def test_ascii_terminal():
    process = run_program(
        "stats", "--player", "acunaro01", env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert (process.returncode, process.stderr) == (0, "")
    assert "Ronald Acu" in process.stdout


def test_closed_pipe():
    with subprocess.Popen(
        [*PROGRAM, "stats", "--format", "csv"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""


def test_full_disk_keeps_the_previous_file(tmp_path):
    (tmp_path / "rows.csv").write_text("previous")
    process = run_program(
        *("stats", "--output", "rows.csv"),
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (process.returncode, process.stderr) == (
        2,
        f"Error: Cannot write {tmp_path / 'rows.csv'}: File too large.\n",
    )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["previous"]


def test_interrupt_leaves_no_traceback_or_file(tmp_path):
    arguments = [*PROGRAM, "stats", "--season", "2000-2025", "--format", "csv"]
    with subprocess.Popen(
        arguments, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.read(10)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
    assert (process.returncode, errors.strip()) == (130, b"Interrupted.")


@pytest.mark.parametrize(
    ("arguments", "flag"),
    [
        ("project --ageing --method marcel", "--method"),
        ("project --ageing --team ZZZ", "--team"),
        ("simulate skubata01 --pa 10 --innings 200", "--pa"),
        (f"talent --prior-by age --prior {STORED_PRIOR}", "--prior-by"),
        ("talent --prior daub --population-min-trials 9", "--population-min-trials"),
        ("talent --seed 1", "--seed"),
        ("stats --encoding cp1252", "--encoding"),
        ("replacement --method roster --share 0.7", "--share"),
        ("replacement --method roster --prior fitted", "--prior"),
        ("war --role batting --pitching-basis runs-allowed", "--pitching-basis"),
    ],
)
def test_option_that_cannot_apply_is_refused(arguments, flag):
    with pytest.raises(tt.InputError) as error:
        CliRunner().invoke(program, arguments.split(), catch_exceptions=False)
    assert "--" not in str(error.value)
    assert format_flags(str(error.value)).startswith(f"{flag} does not apply")


def test_messages_name_flags_and_commands():
    message = 'Use `method="marcel"`, `min_trials` or `shrink_rates()`, not `other`.'
    assert format_flags(message) == "Use --method marcel, --min-trials or `shrink`, not `other`."


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("method", ESTIMATORS),
        ("method:project_season", PROJECTION_METHODS),
        ("replacement", REPLACEMENT_METHODS),
        ("regress_to", REGRESSION_TARGETS),
        ("pitching_basis", PITCHING_BASES),
    ],
)
def test_help_lists_the_choices_of_the_registries(key, expected):
    assert list(PARAMETERS[key].choices) == list(expected)
