"""The `truetalent` program."""

import gc
import os
import sys
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

from truetalent.cli.commands import COMMANDS, Command
from truetalent.cli.options import build_option
from truetalent.errors import TrueTalentError

_EXAMPLES = """\b
Examples:
  truetalent talent --stat obp --season 2013
  truetalent player "Aaron Judge"
  truetalent compare "Juan Soto" "Shohei Ohtani"
  truetalent project --role pitching --output pitchers.xlsx
  truetalent replacement --season 1900-2025 --plot history.png
  truetalent report --output report.html
"""
_USER_ERROR_STATUS, _INTERRUPT_STATUS = 2, 130


def _run_command(command: Command, /, **values: Any) -> None:
    if not values.get("data"):
        from truetalent.readers.lahman import preload_builtin_tables

        preload_builtin_tables(command.tables.split())
    from truetalent.cli.display import check_outputs, show_result, write_standard_output

    function = resolve_name(f"truetalent.api.{command.function}")
    display = {key: values.pop(key) for key in command.display_options.split()}
    # An omitted option takes the function's default.
    arguments = {key: value for key, value in values.items() if value not in (None, ())}
    if display:
        check_outputs(display["output"], display["plot"])
        show_result(function(**arguments), **display)
    else:
        path: Path = function(**arguments)
        write_standard_output(f"Wrote {path}.\n")


def _build_command(name: str, command: Command) -> click.Command:
    arguments = [
        click.Argument(
            [argument.rstrip("?")],
            required=not argument.endswith("?"),
            **(
                {"metavar": "FILE", "type": click.Path(readable=False)}
                if argument == "data"
                else {}
            ),
        )
        for argument in command.arguments
    ]
    keys = f"{command.options} {command.display_options}".split()
    return click.Command(
        name,
        callback=partial(_run_command, command),
        params=[*arguments, *map(build_option, keys)],
        help=command.summary,
        short_help=command.summary,
    )


@click.group(
    commands=[_build_command(name, command) for name, command in COMMANDS.items()],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=_EXAMPLES,
    invoke_without_command=True,
)
@click.version_option(package_name="truetalent")
@click.option(
    "--show-completion",
    type=click.Choice(["bash", "zsh", "fish"]),
    help="Print the shell's completion script.",
)
@click.pass_context
def program(context: click.Context, show_completion: str | None) -> None:
    """How good is this player really, what is he worth, and what will he do next?"""
    if show_completion is not None:
        from click.shell_completion import shell_complete

        instruction = f"{show_completion}_source"
        context.exit(shell_complete(program, {}, "truetalent", "_TRUETALENT_COMPLETE", instruction))
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


def run_program() -> None:
    """Run the command line, turning a user's mistake into one message and exit status 2."""
    # The matrices are small, and idle BLAS threads would compete with Polars for the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A short process has few cycles to collect, and its threads alternate between short calls.
    gc.set_threshold(200_000)
    sys.setswitchinterval(5e-4)
    try:
        sys.exit(program.main(prog_name="truetalent", standalone_mode=False))
    except click.ClickException as error:
        _report_error(error.format_message())
    except TrueTalentError as error:
        _report_error(str(error))
    except click.Abort, KeyboardInterrupt:
        if sys.stderr.isatty():
            # A worker's progress bar may have hidden the cursor.
            print("\x1b[?25h", end="", file=sys.stderr, flush=True)
        # A normal exit would wait for the worker threads to finish their steps.
        os._exit(_INTERRUPT_STATUS)


def _report_error(message: str) -> None:
    from truetalent.output.table import sanitize_text

    print("Error:", "\n".join(map(sanitize_text, message.split("\n"))), file=sys.stderr)
    # Discard buffered output, whose flush at exit would fail again on a full disk.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(_USER_ERROR_STATUS)
