"""One histogram tree, and what grows it."""

import math
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from itertools import pairwise
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ngdlib._checks import (
    Array,
    Indices,
    Mask,
    require_count,
    require_non_negative,
    vector,
)
from ngdlib.boosting import _growth, _kernels
from ngdlib.boosting._binning import bin_features, feature_table

MAX_DEPTH = 12  # 4,096 leaves, each of which costs a search of every bin
MAX_BINS = 255  # with NaN, a code then fits in one byte


@cache
def backend() -> ModuleType:
    """What grows and walks the trees: compiled if Numba is installed, or NumPy."""
    try:
        return import_module("ngdlib.boosting._compiled")
    except (ImportError, OSError, RuntimeError):  # also if Numba can keep no cache
        return _growth


@dataclass(frozen=True, eq=False)
class Tree:
    """Read-only arrays with one entry per node. Node 0 is the root.

    A row goes to node ``left`` if its ``feature`` is at most ``threshold``, or is NaN
    and ``missing_left`` holds. Otherwise it goes to node ``left + 1``. A leaf is its
    own ``left``, and outputs ``value``. A split's ``gain`` is its children's
    G²/(H + λ) less its own. ``n_features`` is the number of columns of X.
    """

    feature: Indices
    threshold: Array
    missing_left: Mask
    left: Indices
    value: Array
    n_features: int
    gain: Array = field(default_factory=lambda: np.zeros(0))

    def __post_init__(self) -> None:
        splits = self.feature, self.threshold, self.missing_left, self.left
        for array in (*splits, self.value, self.gain):
            array.setflags(write=False)

    def apply(self, X: ArrayLike) -> Indices:
        """The node number of the leaf of each row of ``X``."""
        return backend().find_leaves(feature_table(X, self.n_features), self)

    def predict(self, X: ArrayLike) -> Array:
        """The value of the leaf of each row of ``X``."""
        return self.value[self.apply(X)]


class TreeGrower:
    """Bin ``X`` once, then grow any number of trees on it.

    With G and H the sums of g and h over a leaf, the leaf outputs −G/(H + λ), and
    each split maximises the sum of G²/(H + λ) over its two children. A child needs
    ``min_samples_leaf`` rows and H ≥ ``min_child_weight``. A row's positive
    ``sample_weight`` multiplies its g and h. λ is ``reg_lambda``. A tree has up to
    ``max_depth`` splits from root to leaf, and a feature up to ``max_bins`` bins.

    >>> X = [[1.0], [2.0], [3.0], [4.0]]
    >>> tree, _ = TreeGrower(X, max_depth=1).grow(g=[1, 3, -4, -6], h=[1, 1, 1, 1])
    >>> tree.predict(X)
    array([-2., -2.,  5.,  5.])
    """

    def __init__(
        self,
        X: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        max_depth: int = 3,
        min_samples_leaf: int = 1,
        min_child_weight: float = 0.0,
        reg_lambda: float = 0.0,
        max_bins: int = MAX_BINS,
    ) -> None:
        require_count("max_depth", max_depth, 0, MAX_DEPTH)
        require_count("max_bins", max_bins, 2, MAX_BINS)
        require_count("min_samples_leaf", min_samples_leaf, least=1)
        require_non_negative("min_child_weight", min_child_weight)
        require_non_negative("reg_lambda", reg_lambda)
        X = feature_table(X)
        weight = np.ones(len(X)) if sample_weight is None else sample_weight
        self.sample_weight = vector("sample_weight", weight, len(X), "row of X").copy()
        if (self.sample_weight <= 0).any():
            raise ValueError("sample_weight must be positive: drop the other rows")
        min_rows = float(min(min_samples_leaf, len(X)))
        # Without λ, a child with H = 0 would divide by it.
        min_weight = max(float(min_child_weight), 0.0 if reg_lambda else math.ulp(0))
        self._limits = _kernels.Limits(
            int(max_depth), min_rows, min_weight, float(reg_lambda)
        )
        self._table = bin_features(X, self.sample_weight, max_bins)

    def grow(self, g: ArrayLike, h: ArrayLike) -> tuple[Tree, Indices]:
        """Return the tree, and the node number of each training row's leaf."""
        n = len(self.sample_weight)
        g, h = vector("g", g, n, "row of X"), vector("h", h, n, "row of X")
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            (tree,), (leaf,), *_ = self._grow(g[None], h[None])
        return tree, leaf

    def _grow(
        self, g: Array, h: Array
    ) -> tuple[tuple[Tree, ...], Indices, Array, Array]:
        """A tree for each row of ``g`` and ``h``, without the checks.

        Also their leaves and outputs, shaped as g, and each leaf's part of ‖Pg‖.
        """
        if h.min() < 0:
            raise ValueError("the curvature h is negative, so it measures no distance")
        table, weight, limits = self._table, self.sample_weight, self._limits
        g, h = np.multiply(weight, g, order="C"), np.multiply(weight, h, order="C")
        room = _growth.Nodes.zeros(len(g) * 2 * min(2**limits.max_depth, len(weight)))
        leaf, ends = np.empty(g.shape, np.intp), np.zeros(len(g) + 1, np.intp)
        backend().grow_each(table, g, h, weight, limits, room, leaf, ends)
        bounds = ends.tolist()
        used = [array[: bounds[-1]].copy() for array in room[:-1]]
        trees = []
        for start, stop in pairwise(bounds):
            arrays: list[Any] = [array[start:stop] for array in used]
            arrays.insert(-1, len(table.codes))  # n_features comes before gain
            trees.append(Tree(*arrays))
        v = room.value.take(leaf + ends[:-1, None])
        return tuple(trees), leaf, v, room.projected[: bounds[-1]]
