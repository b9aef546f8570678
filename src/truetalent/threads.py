"""Concurrent independent steps. Polars and NumPy release the GIL for most of their time."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

_THREAD_COUNT = 2


def map_concurrently[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Yield `function` of each item, in order. An error cancels the steps not yet started."""
    executor = ThreadPoolExecutor(_THREAD_COUNT)
    try:
        yield from executor.map(function, items)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


def start_concurrently[R](function: Callable[[], R]) -> Future[R]:
    """Start `function` in another thread."""
    executor = ThreadPoolExecutor(1)
    future = executor.submit(function)
    executor.shutdown(wait=False)
    return future
