import pytest

from ngdlib.boosting import _compiled, _growth, _tree


@pytest.fixture(autouse=True, params=[_growth, _compiled], ids=["numpy", "numba"])
def _each_path(request, monkeypatch):
    """Run every test in this folder with each set of kernels."""
    monkeypatch.setattr(_tree, "backend", lambda: request.param)
