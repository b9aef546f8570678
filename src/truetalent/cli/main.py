"""The `truetalent` program."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

import truetalent
from truetalent.cli.commands import COMMANDS, Command
from truetalent.cli.flags import build_option, format_flags
from truetalent.errors import TrueTalentError
from truetalent.output_files import check_distinct_outputs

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
    from truetalent.cli.display import check_outputs, show_result, write_standard_output

    function = getattr(truetalent, command.function)
    display = {key: values.pop(key) for key in command.display_options.split()}
    # An omitted option takes the function's default.
    arguments = {key: value for key, value in values.items() if value not in (None, ())}
    if display:
        check_outputs(display["output"], display["plot"])
        check_distinct_outputs(
            output=display["output"], plot=display["plot"], save_prior=values.get("save_prior")
        )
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
        params=[*arguments, *(build_option(key, command.function) for key in keys)],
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
    # Python sets a stream to None where its descriptor is closed.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    try:
        sys.exit(
            program.main(prog_name="truetalent", standalone_mode=False, windows_expand_args=False)
        )
    except click.ClickException as error:
        _report_error(error.format_message())
    except TrueTalentError as error:
        _report_error(format_flags(str(error)))
    except click.Abort, KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(_INTERRUPT_STATUS)


def _report_error(message: str) -> None:
    from truetalent.presentation.text_table import sanitize_text

    print("Error:", "\n".join(map(sanitize_text, message.split("\n"))), file=sys.stderr)
    # Discard buffered output, whose flush at exit would fail again on a full disk.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(_USER_ERROR_STATUS)
