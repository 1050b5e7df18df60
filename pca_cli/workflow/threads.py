"""Batches in several threads, with BLAS held to one. Its own threads would only fight them for the cores."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from pca_cli.tables.parallel import ordered_map

A = TypeVar("A")
T = TypeVar("T")

_lock = threading.Lock()
_holds: list[Any] = []  # the limit, once for each holder. They may let go in any order


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _lock:
        _holds.append(_holds[0] if _holds else _thread_pools().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            limit = _holds.pop()
            if not _holds:
                limit.restore_original_limits()


def in_threads(work: Callable[[A], T], items: Iterable[A]) -> Iterator[T]:
    """The results come in order."""
    with one_blas_thread():
        yield from ordered_map(work, items)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
