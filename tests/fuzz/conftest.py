"""The profile "seeded" tries the same inputs on every run, and "hunt" 20 times as many new ones."""

import sys
from pathlib import Path

import fuzz_worker
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.internal.conjecture import providers

sys.path += [str(Path(__file__).parents[1] / name) for name in ("mesh", "shader")]

# Hypothesis mixes in the literals of whatever project modules are imported. Any edit, or another
# order of tests, would then change the seeded inputs, and it has no setting against that.
providers.is_local_module_file = lambda path: False

settings.register_profile(
    "seeded",
    max_examples=100,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.explicit, Phase.generate],  # to shrink a hang is to wait for it many times
)
settings.register_profile(
    "hunt",
    settings.get_profile("seeded"),
    max_examples=2000,
    derandomize=False,
    phases=[Phase.explicit, Phase.generate, Phase.shrink],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _worker():
    yield
    fuzz_worker.stop()
