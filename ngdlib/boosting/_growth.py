"""Grow one tree, node by node. With Numba, these same functions are compiled."""

from typing import Any

import numpy as np

from ngdlib._checks import Array, Indices
from ngdlib.boosting._binning import Codes
from ngdlib.boosting._kernels import Limits, best_split, histogram, leaf_sums, partition, subtract

_UNSEEN = -1  # for missing_left, where no row had NaN


def grow(
    codes: Codes, edges: Array, g: Array, h: Array, weight: Array, limits: Limits
) -> tuple[Any, Indices, Array]:
    """Return a ``Tree``'s arrays, each row's leaf, and each leaf's G/√weight.

    The last is a vector as long as Pg.
    """
    order, spans, splits = split(codes, edges.shape[1], g, h, limits)
    n, by_level = len(splits), [0]
    feature, left = np.empty(n, np.intp), np.arange(n)
    threshold, missing_left = np.empty(n), np.empty(n, np.bool_)
    for node in range(n):  # number the nodes level by level
        j, last_bin, missing, child = splits[by_level[node]]
        feature[node], threshold[node], missing_left[node] = j, edges[j, last_bin], missing
        if child:
            left[node], spans[by_level[node]] = len(by_level), (0, 0)
            by_level += [child, child + 1]

    leaf, G, H, mass = leaf_sums(order, [spans[k] for k in by_level], g, h, weight)
    value, projected = np.zeros(n), np.zeros(n)
    for node in range(n - 1, -1, -1):  # children first
        child = left[node]
        if child != node:
            mass[node] = mass[child] + mass[child + 1]
            if splits[by_level[node]][2] == _UNSEEN:  # then NaN follows the crowd
                missing_left[node] = mass[child] >= mass[child + 1] * (1 - 1e-9)
        elif G[node]:
            value[node] = -G[node] / (H[node] + limits.reg_lambda)
            projected[node] = G[node] / np.sqrt(mass[node])
    return (feature, threshold, missing_left, left, value), leaf, projected


def split(
    codes: Codes, n_bins: int, g: Array, h: Array, limits: Limits
) -> tuple[Indices, list[tuple[int, int]], list[tuple[int, int, int, int]]]:
    """Return an order of the rows, and for each node its span of that order and its
    (feature, last bin to go left, missing_left, first child or 0).
    """
    top, order = n_bins - 1, np.arange(len(g))
    unsplit = 0, top, 1, 0  # it sends all rows left
    spans, splits = [(0, len(g))], [unsplit]
    # Depth first, so that few histograms are alive and they stay in the cache.
    sums = np.empty((limits.max_depth + 1, 3, len(codes), n_bins + 1))
    histogram(codes, order, g, h, sums[0])
    stack = [(0, limits.max_depth)]
    while stack:
        node, depth = stack.pop()
        (start, stop), own = spans[node], sums[len(stack)]
        if not depth or stop - start < 2 * limits.min_rows:
            continue
        feature, last_bin, missing_left = best_split(own, limits)
        if feature < 0:
            continue
        count, rows, left = own[2, feature], order[start:stop], len(splits)
        while last_bin and count[last_bin - 1] == count[last_bin]:
            last_bin -= 1  # rounding chose an empty bin
        if count[last_bin] == count[top]:  # NaN against all numbers, even unseen ones
            last_bin = top
        cut = start + partition(rows, codes[feature], last_bin, n_bins * missing_left)
        missing_left = _UNSEEN if count[top] == len(rows) else missing_left
        splits[node] = feature, last_bin, missing_left, left
        splits += [unsplit, unsplit]
        spans += [(start, cut), (cut, stop)]

        if depth > 1:
            # Count only the smaller child. Its sibling is what is left of the parent.
            smaller, larger = (left, left + 1) if cut - start <= stop - cut else (left + 1, left)
            (start, stop), counted = spans[smaller], sums[len(stack) + 1]
            histogram(codes, order[start:stop], g, h, counted)
            subtract(own, counted)
            stack += [(larger, depth - 1), (smaller, depth - 1)]
    return order, spans, splits
