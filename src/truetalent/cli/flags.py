"""Parameters as the command line has them: in its options, and in messages."""

import re
from typing import Any

import click

from truetalent.cli.commands import COMMANDS
from truetalent.presentation.parameters import NEGATED, PARAMETERS, get_parameter

_TYPES: dict[str, Any] = {
    "N": int,
    "FILE": click.Path(readable=False),
    **dict.fromkeys(("MASS", "SHARE", "INNINGS"), float),
}
_REFERENCE = re.compile(r"""`(\w+)(?:\(\)|=(["']?)([^`]*)\2)?`""")


def _format_flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def format_flags(message: str) -> str:
    """Rewrite `method="marcel"` as --method marcel, and a function as its command."""
    commands = {command.function: f"`{name}`" for name, command in COMMANDS.items()}

    def format_reference(match: re.Match[str]) -> str:
        if match[1] in PARAMETERS and PARAMETERS[match[1]].metavar == NEGATED:
            return _format_flag(f"no_{match[1]}")
        if match[1] in PARAMETERS:
            return f"{_format_flag(match[1])} {match[3] or ''}".rstrip()
        return commands.get(match[1], match[0])

    return _REFERENCE.sub(format_reference, message)


def build_option(name: str, function_name: str) -> click.Option:
    """Return the option for a function's parameter, or for a display option."""
    parameter = get_parameter(name, function_name)
    description = format_flags(parameter.describe()) + (
        " Repeatable." if parameter.is_repeatable else ""
    )
    if parameter.metavar in ("", NEGATED):
        flag = _format_flag(f"no_{name}" if parameter.metavar else name)
        value = not parameter.metavar
        return click.Option([flag, name], flag_value=value, default=None, help=description)
    # The API validates the other values, so that both interfaces accept the same spellings.
    types = {
        "top": click.IntRange(1, 10**9),
        "format": click.Choice(parameter.choices, case_sensitive=False),
    }

    def complete(_context: click.Context, _option: click.Parameter, prefix: str) -> list[str]:
        return [choice for choice in parameter.choices if choice.startswith(prefix)]

    return click.Option(
        [_format_flag(name)],
        type=types.get(name, _TYPES.get(parameter.metavar)),
        metavar=parameter.metavar,
        multiple=parameter.is_repeatable,
        help=description,
        shell_complete=complete if parameter.choices else None,
    )
