"""Work on a stream's items in several threads, and get the results in order."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, Queue
from typing import TypeVar

from pca_cli.limits import affordable_threads, cores

A = TypeVar("A")
B = TypeVar("B")

# The spare worker runs while another waits for the GIL. Each holds a few blocks, so the cap keeps memory flat.
WORKERS = affordable_threads(min(cores() + 1, 4))
_WAKE_EVERY = 0.1  # seconds


def awaited(queue: Queue[A]) -> A:
    """The next item. Importing polars hooks Ctrl-C in a way that resumes any wait, so this one wakes to see it."""
    while True:
        with suppress(Empty):
            return queue.get(timeout=_WAKE_EVERY)


def ordered_map(function: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
    """Like Executor.map, but it reads only a little ahead, and yields while the next item is still awaited."""
    if WORKERS == 1:  # under a tight cap. Even one thread for each stage of a pass would take several BLAS buffers
        yield from map(function, items)
        return
    results: Queue[Future[B] | None] = Queue(WORKERS)
    stop = threading.Event()
    pool = ThreadPoolExecutor(WORKERS)

    def feed() -> None:
        try:
            for item in items:
                results.put(pool.submit(function, item))
                if stop.is_set():
                    return
            results.put(None)
        except BaseException as error:
            failure: Future[B] = Future()
            failure.set_exception(error)
            results.put(failure)

    # A daemon, because it may be waiting on a pipe when the run ends.
    threading.Thread(target=feed, daemon=True).start()
    try:
        while (result := awaited(results)) is not None:
            yield result.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
        with suppress(Empty):
            while True:
                results.get_nowait()
