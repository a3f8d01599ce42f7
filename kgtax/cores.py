"""How many processor cores kgtax may use."""

import functools

from kgtax.limits import CORES


def usable_cores() -> int:
    return max(1, min(CORES.value, _granted()))


@functools.cache
def _granted() -> int:
    # Unlike the standard library, joblib knows of a container's CPU quota.
    from joblib import cpu_count

    return int(cpu_count())
