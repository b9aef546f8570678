"""Progress bars on standard error, for a terminal only."""

import sys
from collections.abc import Iterable, Sequence
from threading import current_thread, main_thread

# Fewer steps finish before a bar could be read.
_MINIMUM_STEP_COUNT = 5


def track_progress[T](steps: Sequence[T], description: str) -> Iterable[T]:
    """Iterate over `steps`, showing a bar that disappears at the end."""
    if (
        len(steps) < _MINIMUM_STEP_COUNT
        or not sys.stderr.isatty()
        or current_thread() is not main_thread()
    ):
        return steps
    from rich.console import Console
    from rich.progress import track

    return track(steps, description, console=Console(stderr=True), transient=True)
