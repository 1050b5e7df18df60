"""Dask's workers, watched. Dask itself waits for ever for a worker that is gone, or that cannot load a task."""

import hashlib
import logging
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar

from pca_cli import __version__, progress
from pca_cli.errors import DataError, UsageError

A = TypeVar("A")
T = TypeVar("T")

_PATIENCE = 20  # seconds, for an answer from the scheduler and for a worker to turn up
_LOOK_EVERY = 0.5  # seconds
_AHEAD = 4  # tasks for each worker thread; results wait on the workers until their turn to merge
_INSTALL = "Install this same pcactl on every worker, and restart them."


def _digest_of_source() -> str:
    """Two checkouts can share a version number, and still mean different things by a summary."""
    sources = sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(sources)).hexdigest()


SOURCE_DIGEST = _digest_of_source()


class Workers:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._vetted: set[str] = set()

    def map(self, task: Callable[[A], T], items: Sequence[A]) -> Iterator[T]:
        """The results come in order. A task's own error is raised here."""
        waiting: deque[Any] = deque()
        ahead = _AHEAD * self._threads()
        for number in range(len(items)):
            with self._scheduler():
                for item in items[number + len(waiting) : number + ahead]:
                    # Not pure, or Dask would answer for an edited file from its cache.
                    waiting.append(self._client.submit(pickle.loads, _sealed(partial(task, item)), pure=False))
            progress.report(f"{number:,} of {len(items):,} files", number / len(items))
            result: T = self._result(waiting.popleft(), number)
            yield result

    def _result(self, future: Any, number: int) -> Any:
        from distributed import CancelledError, KilledWorker

        while True:
            error = None
            with self._scheduler():
                with suppress(TimeoutError):
                    error = future.exception(_LOOK_EVERY)
                if future.cancelled():
                    raise CancelledError
                done = future.done()
                self._threads()  # a worker that joined late may be the one that answered
                if done and future.status != "error":
                    with suppress(TimeoutError):  # it was lost with its worker, and is being made again
                        return future.result(_PATIENCE)
            if isinstance(error, KilledWorker):
                raise DataError(
                    f"Each worker of {self._address} that took file {number + 1} died.\n"
                    "Check their logs: they may need more memory."
                )
            if error is not None:
                raise error

    def _threads(self) -> int:
        """Of all the workers, once there is one and each has been vetted."""
        deadline = time.monotonic() + _PATIENCE
        with self._scheduler():
            while not (threads := self._client.nthreads(callback_timeout=_PATIENCE)):
                if time.monotonic() > deadline:
                    raise DataError(
                        f"The cluster at {self._address} has had no worker for {_PATIENCE} seconds.\n"
                        f"Check its logs, and start one with `dask worker {self._address}`."
                    )
                progress.report("Waiting for a worker")
                time.sleep(_LOOK_EVERY)
            if new := sorted(threads.keys() - self._vetted):
                self._vet(new)
        return int(sum(threads.values()))

    def _vet(self, workers: list[str]) -> None:
        """By a function of the standard library, which any worker can load."""
        ask = partial(self._client.run, resolve_name, workers=workers, on_error="return", callback_timeout=_PATIENCE)
        digests = ask(f"{__name__}:SOURCE_DIGEST")
        for worker, version in ask("pca_cli:__version__").items():
            digest = digests.get(worker)
            if digest is None or any(isinstance(answer, OSError) for answer in (version, digest)):
                continue  # it has just gone, or come
            if isinstance(version, Exception):
                fault = f"lacks pcactl ({version})"
            elif version != __version__:
                fault = f"has pcactl {version}, and this is {__version__}"
            elif isinstance(digest, ImportError) and not str(digest.name).startswith("pca_cli"):
                fault = f"cannot load pcactl ({digest})"
            elif digest != SOURCE_DIGEST:
                fault = f"has another build of pcactl, of the same version {version}"
            else:
                self._vetted.add(worker)
                continue
            raise DataError(f"The worker at {worker} {fault}.\n{_INSTALL}")

    @contextmanager
    def _scheduler(self) -> Iterator[None]:
        from distributed import CancelledError

        try:
            yield
        except Exception as error:
            # A client that has lost its connection fails in many ways.
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise DataError(
                    f"The cluster at {self._address} has stopped answering.\n"
                    "Check its scheduler's log, and run again once it is back."
                ) from None
            raise


@dataclass(frozen=True)
class _Call:
    function: Callable[[], object]

    def __reduce__(self) -> tuple[Callable[[], object], tuple[()]]:
        return self.function, ()


def _sealed(function: Callable[[], object]) -> bytes:
    """Bytes that `pickle.loads` turns into the function's result. So the scheduler needs no pcactl to pass them on."""
    return pickle.dumps(_Call(function), pickle.HIGHEST_PROTOCOL)


@contextmanager
def connected(address: str) -> Iterator[Workers]:
    try:
        import distributed
    except ImportError:
        raise UsageError("--scheduler needs Dask.\nIn pcactl's checkout, run: pip install '.[cluster]'") from None
    with ExitStack() as stack:
        # Dask would log each fault with a traceback, before it is reported here.
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        progress.report("Waiting for the scheduler")
        try:
            client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            reason = str(error).rstrip(".") or "no answer"
            raise DataError(f"Cannot reach the scheduler at {address}: {reason}.\nCheck that it is running.") from None
        try:
            yield Workers(client, address)
        finally:
            with suppress(OSError, distributed.CancelledError):
                client.close(timeout=_PATIENCE / 10)
