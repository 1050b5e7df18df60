"""Stated limits, so that a job that cannot finish is refused before it starts, and one that can is cut to fit."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pca_cli.errors import DataError

MB = 1 << 20
LONGEST_RECORD = 64 * MB
# Real tables deflate 2 to 100 times. An archive past both of these limits is taken for a runaway.
LARGEST_INFLATION = 250
LARGEST_INFLATED = 1024 * MB

SURELY_FREE = 8 * MB  # of a process that could start. So small a job need not load psutil to ask
# What Python, numpy and polars take with one thread each and the smallest blocks, measured with a little to spare.
_LEAST_RESIDENT, _LEAST_MAPPED = 150 * MB, 380 * MB
_CODE = 180 * MB  # the part of that which is mapped read-only
# For each further thread: its blocks in every stage of a pass. It also maps stacks, and BLAS's buffers of 32 MB.
_THREAD_RESIDENT, _THREAD_MAPPED = 100 * MB, 250 * MB
_AT_REST = 75 * MB  # resident before any data is read
_PROC = Path("/proc/self")
_NO_LIMIT = 1 << 62  # version 1 of cgroups writes a huge number for none
_CGROUP_FILES = {"cgroup2": ("memory.max", "memory.high"), "cgroup": ("memory.limit_in_bytes",)}


@dataclass(frozen=True)
class Cap:
    """A limit that was put on this process's memory."""

    size: int
    name: str
    mapped: bool  # it counts address space, and so the libraries and stacks that hold no data
    uncounted: int = 0  # of that space

    @property
    def least(self) -> int:
        """What it takes to start."""
        return _LEAST_MAPPED - self.uncounted if self.mapped else _LEAST_RESIDENT

    @property
    def threads(self) -> float:
        """How many it has room for."""
        return (self.size - self.least) / (_THREAD_MAPPED if self.mapped else _THREAD_RESIDENT)

    def __str__(self) -> str:
        return f"{self.name} allows {size_text(self.size)}"


def size_text(size: float) -> str:
    return f"{size / 1024 / MB:,.1f} GB" if size >= 1024 * MB else f"{size / MB:,.0f} MB"


def memory_caps() -> list[Cap]:
    """The tightest first."""
    caps = [Cap(size, "the job's cgroup", False) for size in _cgroup_limits() if size < _NO_LIMIT]
    if sys.platform != "win32":
        import resource

        for name, kind, uncounted in (("ulimit -v", resource.RLIMIT_AS, 0), ("ulimit -d", resource.RLIMIT_DATA, _CODE)):
            if (size := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                caps.append(Cap(size, name, True, uncounted))
    return sorted(caps, key=lambda cap: cap.threads)


def _cgroup_limits() -> Iterator[int]:
    """Of this process's group and each above it: Slurm and systemd set theirs some levels up. See cgroups(7)."""
    with suppress(OSError, ValueError):
        groups: dict[str, Path] = {}
        for line in os.fsdecode((_PROC / "cgroup").read_bytes()).splitlines():
            _, controllers, path = line.split(":", 2)
            groups |= dict.fromkeys(controllers.split(","), Path(path))
        for line in os.fsdecode((_PROC / "mountinfo").read_bytes()).splitlines():
            fields = line.split(" ")
            root, mount, kind, options = fields[3], fields[4], fields[-3], fields[-1].split(",")
            group = groups.get("" if kind == "cgroup2" else "memory")
            if group and (kind == "cgroup2" or (kind == "cgroup" and "memory" in options)):
                # A container may see only its own part of the tree.
                inside = group.relative_to(root) if group.is_relative_to(root) else Path()
                for folder in (inside, *inside.parents):
                    for name in _CGROUP_FILES[kind]:
                        with suppress(OSError, ValueError):  # version 2 writes "max" for no limit
                            yield int(Path(mount, folder, name).read_bytes())


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def affordable_threads(wanted: int) -> int:
    return max(min([wanted, *(int(cap.threads) for cap in memory_caps())]), 1)


def affordable_block(wanted: int) -> int:
    """Bytes to read at a time. Where a cap has no room for even one thread's blocks, they shrink."""
    return int(wanted * max(min([1, *(cap.threads for cap in memory_caps())]), 1 / 16))


def memory_allowed() -> int:
    """Bytes of data that this process may hold: the least of the machine's memory and what each cap leaves."""
    import psutil  # type: ignore[import-untyped, unused-ignore]

    allowed: int = psutil.virtual_memory().total
    for cap in memory_caps():
        used = psutil.Process().memory_info()
        overhead = max(used.vms - used.rss - cap.uncounted, 0) if cap.mapped else 0
        allowed = min(allowed, cap.size - overhead - _AT_REST)
    return max(allowed, SURELY_FREE)


def require_memory(numbers: float, job: str, way_out: str) -> None:
    """Refuse a job that must hold this many doubles at once."""
    needed = 8 * numbers
    if needed > 4 * SURELY_FREE and needed > (allowed := memory_allowed()):
        raise DataError(
            f"{job} needs at least {size_text(needed)} of memory, and {size_text(allowed)} is available.\n{way_out}"
        )
