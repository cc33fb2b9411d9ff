"""The kernels once more, as loops that Numba puts in their place.

Each sum adds the same terms in the same order, so the trees are the same to the last
bit. If you edit ``_growth`` or ``_kernels``, save this file too, to renew Numba's cache.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numba.extending import overload, register_jitable

from ngdlib._checks import Array, Indices, Mask
from ngdlib.boosting import _growth, _kernels
from ngdlib.boosting._binning import Codes
from ngdlib.boosting._kernels import Limits, good_enough

_OPTIONS = {"error_model": "numpy"}  # dividing by 0 gives infinity
unsigned = np.uintp  # such an index is faster, because it cannot count from the end


def replaces_kernel(loops: Callable[..., Any]) -> None:
    kernel = getattr(_kernels, loops.__name__)
    overload(kernel, jit_options=_OPTIONS, strict=False)(lambda *types: loops)


@replaces_kernel
def histogram(codes: Codes, n_bins: int, rows: Indices, g: Array, h: Array) -> Array:
    d, terms = len(codes), np.empty(len(rows), np.complex128)
    for i, row in enumerate(rows):
        terms[i] = complex(g[unsigned(row)], h[unsigned(row)])
    sums = np.empty((3, d, n_bins + 1))
    totals, counts = np.empty((4, 256), np.complex128), np.empty((4, 256), np.int64)
    for j in range(0, d, 4):  # four features share the cost of fetching a row
        totals[:], counts[:], width = 0, 0, min(4, d - j)
        for i in range(len(rows)):
            row, term = unsigned(rows[i]), terms[i]
            for k in range(4):
                if k < width:
                    code = codes[unsigned(j + k), row]
                    totals[k, code] += term
                    counts[k, code] += 1
        for k in range(width):
            G, H, N = sums[0, j + k], sums[1, j + k], sums[2, j + k]
            total, count = 0j, 0
            for b in range(n_bins + 1):
                total, count = total + totals[k, b], count + counts[k, b]
                G[b], H[b], N[b] = total.real, total.imag, count
    return sums


@replaces_kernel
def best_split(sums: Array, limits: Limits) -> tuple[int, int, int]:
    _, d, n_codes = sums.shape
    scores, highest = np.empty((d, 2, n_codes)), np.full((d, 2), -np.inf)
    _, min_rows, min_weight, damping = limits
    for j in range(d):
        Gs, Hs, Ns = sums[0, j], sums[1, j], sums[2, j]
        G_all, H_all, N_all = Gs[-1], Hs[-1], Ns[-1]
        for side in range(2 if N_all > Ns[-2] else 1):
            G_nan, H_nan, N_nan = (G_all - Gs[-2], H_all - Hs[-2], N_all - Ns[-2]) if side else (0.0, 0.0, 0.0)
            out = scores[j, side]
            for b in range(n_codes):
                G, H, N = Gs[b] + G_nan, Hs[b] + H_nan, Ns[b] + N_nan
                G_right, H_right = G_all - G, H_all - H
                both = G * (G / (H + damping)) + G_right * (G_right / (H_right + damping))
                allowed = (N >= min_rows) & (N_all - N >= min_rows) & (H >= min_weight) & (H_right >= min_weight)
                out[b] = (both if both < np.inf else np.inf) if allowed else -np.inf
            bits, most = out.view(np.int64), 0
            out[0] = out[0] if Ns[0] else -np.inf
            for b in range(1, n_codes):
                out[b] = out[b] if Ns[b] > Ns[b - 1] else -np.inf
            most = bits[0]
            for b in range(n_codes):
                most = max(most, bits[b])
            highest.view(np.int64)[j, side] = most

    enough = good_enough(highest.max(), sums, limits)
    for j in range(d):
        if max(highest[j, 0], highest[j, 1]) >= enough:
            for b in range(n_codes):
                for side in range(2):
                    if highest[j, side] >= enough and scores[j, side, b] >= enough:
                        return j, b, side
    return -1, 0, 0


@replaces_kernel
def partition(rows: Indices, column: Codes, last_bin: int, also_left: int) -> int:
    back, n_left = np.empty_like(rows), 0
    for i, row in enumerate(rows):  # write to both sides, to spare a branch
        rows[unsigned(n_left)] = back[unsigned(i - n_left)] = row
        code = column[unsigned(row)]
        n_left += (code <= last_bin) | (code == also_left)
    for i in range(len(rows) - n_left):
        rows[unsigned(n_left + i)] = back[i]
    return n_left


for shared in _growth.grow, _growth._split, _growth.subtract, good_enough:
    register_jitable(**_OPTIONS)(shared)


@njit(cache=True)
def grow(codes, edges, g, h, weight, limits) -> tuple[Indices, Indices, Array]:
    return _growth.grow(codes, edges, g, h, weight, limits)


@njit(cache=True, boundscheck=True)  # anyone may build a Tree
def find_leaves(
    X: Array, feature: Indices, threshold: Array, missing_left: Mask, left: Indices
) -> Indices:
    leaf = np.empty(len(X), np.intp)
    for i in range(len(X)):
        at = 0
        while left[at] != at:
            x = X[i, feature[at]]
            at = left[at] + (not missing_left[at] if np.isnan(x) else x > threshold[at])
        leaf[i] = at
    return leaf
