"""How many cores this process may use."""

import math
import os
from contextlib import suppress
from pathlib import Path

from harvester.errors import UsageError

ALLOCATION_VARIABLES = ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NCPUS", "PBS_NUM_PPN")
CONTAINER_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def worker_count(asked: int | None = None) -> int:
    """Give `asked`, or else one worker for each core that is allowed."""
    if asked is None:
        return allowed_cores()
    if asked < 1:
        raise UsageError(f"--workers must be at least 1, not {asked}")
    return asked


def allowed_cores() -> int:
    """The least of the scheduler's allocation, the CPU affinity and a container's quota."""
    has_affinity = hasattr(os, "sched_getaffinity")
    limits = [len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1]
    allocations = (os.environ.get(name, "") for name in ALLOCATION_VARIABLES)
    limits += [int(allocation) for allocation in allocations if allocation.isdecimal()]
    with suppress(OSError, ValueError):  # No such file, or "max".
        quota, period = CONTAINER_QUOTA.read_text("ascii").split()
        limits.append(math.ceil(int(quota) / int(period)))
    return max(1, min(limits))
