"""Progress bars on standard error, for a terminal only."""

import sys
from collections.abc import Iterator, Sequence
from threading import Lock

# Fewer steps finish before a bar could be read.
_MINIMUM_STEP_COUNT = 5
# Of nested or concurrent loops, only the first shows a bar.
_BAR_LOCK = Lock()


def track_progress[T](steps: Sequence[T], description: str) -> Iterator[T]:
    """Iterate over `steps`, showing a bar that disappears at the end."""
    is_visible = len(steps) >= _MINIMUM_STEP_COUNT and sys.stderr.isatty()
    if not (is_visible and _BAR_LOCK.acquire(blocking=False)):
        yield from steps
        return
    try:
        from rich.console import Console
        from rich.progress import track

        yield from track(steps, description, console=Console(stderr=True), transient=True)
    finally:
        _BAR_LOCK.release()
