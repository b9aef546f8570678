"""Progress bars on standard error, for a terminal only."""

import sys
from collections.abc import Iterator, Sequence
from threading import Lock

# Of nested loops, only the outermost shows a bar.
_BAR_LOCK = Lock()


def track_progress[T](
    steps: Sequence[T], description: str, minimum_step_count: int = 5
) -> Iterator[T]:
    """Iterate over `steps`, showing a bar that disappears at the end.

    Fewer steps than `minimum_step_count` finish before a bar could be read.
    """
    is_visible = len(steps) >= minimum_step_count and sys.stderr.isatty()
    if not (is_visible and _BAR_LOCK.acquire(blocking=False)):
        yield from steps
        return
    try:
        from rich.console import Console
        from rich.progress import track

        yield from track(steps, description, console=Console(stderr=True), transient=True)
    finally:
        _BAR_LOCK.release()
