"""How work is fitted to the machine: a process per core, and one thread in each."""

from joblib import cpu_count

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)


def available_cores() -> int:
    """The cores that this process may use, which a container or a batch system may limit."""
    return cpu_count()
