"""Stated limits, so that a job that cannot finish is refused before it starts."""

import os
import resource
from contextlib import suppress
from pathlib import Path

from pca_cli.errors import DataError

MB = 1 << 20
LONGEST_RECORD = 64 * MB
# Real tables deflate 2 to 100 times. An archive past both of these limits is taken for a runaway.
LARGEST_INFLATION = 250
LARGEST_INFLATED = 1024 * MB


def size_text(size: float) -> str:
    return f"{size / 1024 / MB:,.1f} GB" if size >= 1024 * MB else f"{size / MB:,.0f} MB"


def memory_allowed() -> int:
    """Bytes that this process may hold: the least of the machine's, the container's and `ulimit -v`."""
    page = os.sysconf("SC_PAGE_SIZE")
    limits = [page * os.sysconf("SC_PHYS_PAGES")]
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
    if address_space != resource.RLIM_INFINITY:
        with suppress(OSError):
            # Libraries and thread stacks take address space that holds no data.
            mapped, resident = map(int, Path("/proc/self/statm").read_text().split()[:2])
            address_space -= page * (mapped - resident)
        limits.append(address_space)
    return min(limits)


def require_memory(numbers: float, job: str, way_out: str) -> None:
    """Refuse a job that must hold this many doubles at once."""
    needed = 8 * numbers
    if needed > 32 * MB and needed > (allowed := memory_allowed()):
        raise DataError(
            f"{job} needs at least {size_text(needed)} of memory, and {size_text(allowed)} is available.\n{way_out}"
        )
