"""Delivery of a result to the terminal and to files."""

import sys
from pathlib import Path

from truetalent.cli.flags import format_flags
from truetalent.errors import InputError
from truetalent.output_files import CHART_EXTENSIONS, TABLE_EXTENSIONS, check_output_path
from truetalent.presentation.export import serialize_frame
from truetalent.presentation.result import Result
from truetalent.presentation.text_table import wrap_text


def check_outputs(output: str | None, plot: str | None, input_paths: tuple[Path, ...] = ()) -> None:
    """Refuse an unwritable path before anything is computed or written."""
    for path, extensions in ((output, TABLE_EXTENSIONS), (plot, CHART_EXTENSIONS)):
        if path is not None:
            check_output_path(path, extensions, input_paths)


def write_standard_output(content: str | bytes) -> None:
    """Write text in the terminal's encoding, or bytes as they are."""
    if isinstance(content, str):
        content = content.encode(sys.stdout.encoding, errors="replace")
    try:
        # A write to a pipe that closes midway returns a short count without an error.
        remainder = memoryview(content)
        while remainder:
            remainder = remainder[sys.stdout.buffer.write(remainder) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write standard output: {error.strerror}.") from error


def show_result(
    result: Result, *, format: str | None, top: int | None, output: str | None, plot: str | None
) -> None:
    """Write the requested files, then print the rows unless they went to `output`."""
    check_outputs(output, plot, result.input_paths)
    if plot is not None:
        result.plot(plot, top=top)
    if output is not None:
        result.write(output)
    messages = [f"Wrote {path}." for path in (output, plot) if path is not None]
    if format == "table" or (format is None and output is None):
        write_standard_output(result.format_text(top, format_flags) + "\n")
    else:
        messages = [*map(format_flags, result.list_notes()), *messages]
        if format is not None:
            write_standard_output(serialize_frame(result.frame, format))
    if messages:
        print(wrap_text("\n".join(messages)), file=sys.stderr)
