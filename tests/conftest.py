import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings

# Two workers share the cores, so idle BLAS threads would only take time from them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Hide the user's downloads and the default hosts, before any test module loads data."""
    home, patch = TemporaryDirectory(), pytest.MonkeyPatch()
    config.add_cleanup(home.cleanup)
    config.add_cleanup(patch.undo)
    patch.setenv("TRUETALENT_HOME", home.name)
    for source in ("RETROSHEET", "REGISTER", "MLB"):
        patch.setenv(f"TRUETALENT_{source}_URL", "unset:")


@pytest.fixture(scope="session")
def shared_directory():
    directory = Path(__file__).resolve().parents[2] / "shared"
    if not directory.is_dir():
        pytest.skip("third-party reference data is absent from ../shared")
    return directory
