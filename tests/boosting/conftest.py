import pytest

from ngdlib.boosting import _tree


@pytest.fixture(
    autouse=True, params=[_tree.NUMPY, _tree.backend()], ids=["numpy", "numba"]
)
def _each_path(request, monkeypatch):
    """Run every test in this folder with each set of kernels."""
    monkeypatch.setattr(_tree, "backend", lambda: request.param)
