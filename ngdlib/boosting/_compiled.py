"""The kernels once more, as loops that Numba puts in their place.

Each sum adds the same terms in the same order, so the trees are the same to the bit.
No compiled function returns an array: Numba would turn a Ctrl-C into a SystemError.
"""

from collections.abc import Callable, Sequence
from inspect import getsource
from typing import Any
from zlib import crc32

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import njit, void
from numba.extending import intrinsic, overload, register_jitable

from ngdlib._checks import Array, Indices
from ngdlib.boosting import _growth, _kernels
from ngdlib.boosting._binning import Binned, Codes
from ngdlib.boosting._kernels import Limits, Span, good_enough, score, score_split

_OPTIONS: Any = {"error_model": "numpy", "no_cpython_wrapper": True}
_ROWS = 128  # so many stay in the processor's cache while they visit every tree
unsigned = np.uintp  # such an index is faster, because it cannot count from the end

_GROWTH = _growth.grow_each, _growth.grow, _growth.split_rows
for shared in *_GROWTH, good_enough, score, score_split:
    register_jitable(**_OPTIONS)(shared)


def _compile_growth() -> Callable[..., Any]:
    # Numba's cache notices a change to this file or a closure, but not to other files.
    version = crc32((getsource(_growth) + getsource(_kernels)).encode())

    def grow_each(*arguments: Any) -> None:
        assert version >= 0  # this puts it in the closure
        _growth.grow_each(*arguments)

    return njit(cache=True)(grow_each)


grow_each = _compile_growth()


def replaces_kernel(loops: Callable[..., Any]) -> None:
    kernel = getattr(_kernels, loops.__name__)
    overload(kernel, jit_options=_OPTIONS, strict=False)(lambda *types: loops)


@intrinsic
def _add_four(_: Any, cells: Any, at: Any, terms: Any, i: Any) -> Any:
    """``cells[at] += terms[i]`` for rows of four floats, as one vector addition."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def row(k: int) -> Any:
            array = context.make_array(signature.args[k])(context, builder, values[k])
            vectors = ir.VectorType(ir.DoubleType(), 4).as_pointer()
            return builder.gep(builder.bitcast(array.data, vectors), [values[k + 1]])

        cell, term = (builder.load(row(k), align=8) for k in (0, 2))
        builder.store(builder.fadd(cell, term), row(0), align=8)

    return void(cells, at, terms, i), emit


@register_jitable
def _codes_in_use(width: int, n_codes: int) -> Any:
    """Two ranges: a feature's own bins, and the last two codes. No other is read."""
    last_two = unsigned(n_codes - 2), unsigned(n_codes)
    return (unsigned(0), min(unsigned(width), last_two[0])), last_two


@replaces_kernel
def histogram(table: Binned, rows: Indices, g: Array, h: Array, sums: Array) -> None:
    (codes, _, widths), (_, d, n_codes) = table, sums.shape
    terms, cells = np.zeros((len(rows), 4)), np.zeros((4 * n_codes, 4))
    for i, row in enumerate(rows):
        terms[i, 0], terms[i, 1], terms[i, 2] = g[unsigned(row)], h[unsigned(row)], 1
    for first in range(0, d, 4):  # four features share the cost of fetching a row
        for i in range(len(rows)):
            for k in range(4):
                code = codes[unsigned(min(first + k, d - 1)), unsigned(rows[i])]
                _add_four(cells, k * n_codes + code, terms, i)  # type: ignore[call-arg]
        for j in range(first, min(first + 4, d)):
            G, H, N = 0.0, 0.0, 0.0
            for start, stop in _codes_in_use(widths[j], n_codes):
                for b in range(start, stop):
                    at = unsigned((j - first) * n_codes) + b
                    G, H, N = G + cells[at, 0], H + cells[at, 1], N + cells[at, 2]
                    sums[0, j, b], sums[1, j, b], sums[2, j, b] = G, H, N
                    cells[at, 0] = cells[at, 1] = cells[at, 2] = 0.0


@replaces_kernel
def subtract(sums: Array, part: Array, widths: Indices) -> None:
    for k in range(3):
        for j in range(len(widths)):
            for start, stop in _codes_in_use(widths[j], sums.shape[2]):
                for b in range(start, stop):
                    sums[k, j, b] -= part[k, j, b]


@register_jitable
def _bits(x: float) -> Any:
    return np.float64(x).view(np.int64)


@replaces_kernel
def best_split(sums: Array, widths: Indices, limits: Limits) -> tuple[int, int, int]:
    G, H, N = sums[0], sums[1], sums[2]
    d, n_codes = G.shape
    # A score's bits, read as an integer, keep its order and give a faster maximum.
    scores, highest = np.empty((2, d, n_codes), np.int64), np.empty(d, np.int64)
    best = -1
    for j in range(d):
        G_all, H_all, N_all = G[j, -1], H[j, -1], N[j, -1]
        nan, most = (0.0, 0.0, 0.0), -1
        for side in range(2 if N_all > N[j, -2] else 1):
            for b in range(widths[j]):
                left = G[j, b] + nan[0], H[j, b] + nan[1], N[j, b] + nan[2]
                right = G_all - left[0], H_all - left[1], N_all - left[2]
                both, allowed = score_split(left, right, limits)
                bits = _bits(abs(both)) if allowed & (N[j, b] > 0) else -1
                scores[side, j, b], most = bits, max(most, bits)
            nan = G_all - G[j, -2], H_all - H[j, -2], N_all - N[j, -2]
        highest[j], best = most, max(best, most)

    enough = good_enough(np.int64(best).view(np.float64), sums, limits)
    least = _bits(max(enough, 0.0))
    for j in range(0 if np.isnan(enough) else d):
        if highest[j] >= least:
            for b in range(widths[j]):
                for side in range(2 if N[j, -1] > N[j, -2] else 1):
                    if scores[side, j, b] >= least:
                        return j, b, side
    return -1, 0, 0


@replaces_kernel
def partition(rows: Indices, column: Codes, last_bin: int, also_left: int) -> int:
    back, n_left = np.empty(len(rows), np.intp), 0
    for i, row in enumerate(rows):  # write to both sides, to spare a branch
        rows[unsigned(n_left)] = back[unsigned(i - n_left)] = row
        code = column[unsigned(row)]
        n_left += (code <= last_bin) | (code == also_left)
    for i in range(len(rows) - n_left):
        rows[unsigned(n_left + i)] = back[i]
    return n_left


@replaces_kernel
def leaf_sums(
    order: Indices, spans: list[Span], g: Array, h: Array, weight: Array, leaf: Indices
) -> Any:
    sums = np.empty((3, len(spans)))
    for node, (start, stop) in enumerate(spans):
        G, H, mass = 0.0, 0.0, 0.0
        for i in range(start, stop):
            row = unsigned(order[i])
            leaf[row], G, H, mass = node, G + g[row], H + h[row], mass + weight[row]
        sums[0, node], sums[1, node], sums[2, node] = G, H, mass
    return sums[0], sums[1], sums[2]


def find_leaves(X: Array, tree: Any) -> Indices:
    leaf = np.empty(len(X), np.intp)
    _find_leaves(X, leaf, tree.feature, tree.threshold, tree.missing_left, tree.left)
    return leaf


@njit(cache=True, boundscheck=True)  # anyone may build a Tree
def _find_leaves(X: Array, leaf: Indices, *nodes: Any) -> None:
    feature, threshold, missing_left, left = nodes
    for i in range(len(X)):
        at = 0
        while left[at] != at:
            x = X[i, feature[at]]
            at = left[at] + (not missing_left[at] if np.isnan(x) else x > threshold[at])
        leaf[i] = at


def add_trees(X: Array, trees: Sequence[Any], steps: Array, z: Array) -> None:
    """Join the trees into one array of nodes, in which a leaf sends all rows to itself.

    Every row can then take the same number of moves, and no branch has to be guessed.
    """
    feature, threshold, missing_left, left, value = (
        np.concatenate([getattr(tree, name) for tree in trees])
        for name in ("feature", "threshold", "missing_left", "left", "value")
    )
    sizes = [len(tree.left) for tree in trees]
    roots, nodes = np.cumsum([0, *sizes[:-1]]), np.arange(len(left))
    # Indexing checks here what the compiled loop takes on trust.
    left, feature = nodes[left + roots.repeat(sizes)], np.arange(X.shape[1])[feature]
    splits, depth, level = left != nodes, 0, roots
    while len(level := left[level[splits[level]]]):
        depth, level = depth + 1, np.concatenate([level, level + 1])
    threshold, nan_right = np.where(splits, threshold, np.inf), splits & ~missing_left
    _walk(X, z, roots, steps, depth, feature, threshold, nan_right, left, value)


@njit(cache=True)
def _walk(X: Array, z: Array, roots: Indices, steps: Array, *forest: Any) -> None:
    depth, feature, threshold, nan_right, left, value = forest
    node = np.empty(_ROWS, unsigned)
    for start in range(0, len(X), _ROWS):
        rows = X[start : start + _ROWS]
        any_nan = np.isnan(rows).any()
        for t in range(len(roots)):
            node[:], out = roots[t], z[t % len(z), start:]
            for _ in range(depth):
                for i in range(len(rows)):
                    at = node[i]
                    x = rows[i, unsigned(feature[at])]
                    missing = any_nan and np.isnan(x) & nan_right[at]
                    node[i] = left[at] + (x > threshold[at]) + missing
            for i in range(len(rows)):
                out[i] += steps[t] * value[node[i]]
