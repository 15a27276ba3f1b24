"""What duelist's own normal and gamma samplers save, in the policies that draw most."""

import sys
import tempfile

from benchmarks.harness import table, whole_process

POLICIES = ("self-sparring", "merge-dts", "dts+")

# A process and a cache of its own, since the sampler is fixed when a policy is compiled.
TIMING = """
import os, sys, time
os.environ["NUMBA_CACHE_DIR"], sampler, policy = sys.argv[1:]
import duelist, numpy as np
from duelist.compiling import inlined
from duelist.policies.parts import variates
if sampler == "numba":
    variates.gamma = inlined(lambda rng, shape: np.random.standard_gamma(shape))
def seconds():
    began = time.process_time()
    duelist.simulate("graded20", policy, horizon=20_000, runs=50, jobs=1)
    return time.process_time() - began
print(min(seconds() for _ in range(5)))
"""


def row(policy: str) -> tuple[str, float, float, float]:
    """A timed call plays a million rounds, so its seconds are microseconds a round."""
    spent = []
    for sampler in ("own", "numba"):
        with tempfile.TemporaryDirectory() as cache:
            spent.append(float(whole_process([sys.executable, "-c", TIMING, cache, sampler, policy]).output))
    own, library = spent
    return policy, own, library, library / own


if __name__ == "__main__":
    table(["Policy", "Own sampler, µs a round", "Numba's, µs a round", "Times slower"], map(row, POLICIES))
