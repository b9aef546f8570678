"""Progress bars on standard error, for a terminal only."""

import sys
from collections.abc import Iterator, Sequence
from threading import Lock

# Of nested loops, only the outermost shows a bar.
_BAR_LOCK = Lock()


def _has_terminal() -> bool:
    try:
        return sys.stderr.isatty()
    except AttributeError, ValueError:
        # The host may have closed the stream, or replaced it with None or a logger.
        return False


def track_progress[T](
    steps: Sequence[T], description: str, minimum_step_count: int = 5
) -> Iterator[T]:
    """Iterate over `steps`, showing a bar that disappears at the end.

    Fewer steps than `minimum_step_count` finish before a bar could be read.
    """
    if not (
        len(steps) >= minimum_step_count and _has_terminal() and _BAR_LOCK.acquire(blocking=False)
    ):
        yield from steps
        return
    try:
        from rich.console import Console
        from rich.progress import Progress

        # By default Rich replaces both streams, which moves the host's output to standard error.
        with Progress(
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as progress:
            yield from progress.track(steps, description=description)
    finally:
        _BAR_LOCK.release()
