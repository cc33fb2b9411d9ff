"""Grow one tree, and walk rows down it. With Numba, this same growth is compiled."""

from typing import Any

import numpy as np

from ngdlib._checks import Array, Indices, Mask
from ngdlib.boosting import _kernels as kernel
from ngdlib.boosting._binning import Codes
from ngdlib.boosting._kernels import Limits, Span

Split = tuple[int, int, int, int]  # feature, last bin to go left, NaN too?, first child
_UNSEEN = -1  # none of the node's rows had NaN


def grow(
    codes: Codes, edges: Array, g: Array, h: Array, weight: Array, limits: Limits
) -> tuple[Any, Indices, Array]:
    """A ``Tree``'s fields, each row's leaf, and each leaf's part of ‖Pg‖.

    Pg gives every row its leaf's mean of g, so that part is G/√weight.
    """
    splits, spans, order = split_rows(codes, edges.shape[1], g, h, limits)
    n, by_level = len(splits), [0]
    feature, left = np.empty(n, np.intp), np.arange(n)
    threshold, missing_left = np.empty(n), np.empty(n, np.bool_)
    for node in range(n):  # number the nodes level by level
        j, last_bin, missing_left[node], child = splits[by_level[node]]
        feature[node], threshold[node] = j, edges[j, last_bin]
        if child:
            left[node] = len(by_level)
            by_level += [child, child + 1]

    spans = [spans[k] for k in by_level]
    leaf, (G, H, mass) = kernel.leaf_sums(order, spans, g, h, weight)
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
    return (feature, threshold, missing_left, left, value, len(codes)), leaf, projected


def split_rows(
    codes: Codes, n_bins: int, g: Array, h: Array, limits: Limits
) -> tuple[list[Split], list[Span], Indices]:
    """Each node's split, and the span of its rows in an order that groups the leaves.

    It goes depth first, so that few histograms are alive and they stay in the cache.
    The node at ``stack[k]`` owns ``histograms[k]``.
    """
    top, order = n_bins - 1, np.arange(len(g))
    unsplit = 0, top, 1, 0  # it sends all rows left
    splits, spans, stack = [unsplit], [(0, len(g))], [(0, limits.max_depth)]
    histograms = np.empty((limits.max_depth + 1, 3, len(codes), n_bins + 1))
    kernel.histogram(codes, order, g, h, histograms[0])
    while stack:
        node, levels_left = stack.pop()
        (start, stop), sums = spans[node], histograms[len(stack)]
        if not levels_left or stop - start < 2 * limits.min_rows:
            continue
        feature, last_bin, nan_left = kernel.best_split(sums, limits)
        if feature < 0:
            continue
        count, rows, child = sums[2, feature], order[start:stop], len(splits)
        while last_bin and count[last_bin - 1] == count[last_bin]:
            last_bin -= 1  # rounding chose an empty bin
        if count[last_bin] == count[top]:  # NaN against all numbers, even unseen ones
            last_bin = top
        also_left = n_bins if nan_left else 0  # NaN's code, or one that goes anyway
        n_left = kernel.partition(rows, codes[feature], last_bin, also_left)
        nan_left = _UNSEEN if count[top] == len(rows) else nan_left
        splits[node], spans[node] = (feature, last_bin, nan_left, child), (0, 0)
        splits += [unsplit, unsplit]
        spans += [(start, start + n_left), (start + n_left, stop)]

        if levels_left > 1:
            # Count only the smaller child. Its sibling is what is left of the parent.
            side = int(2 * n_left > len(rows))
            (start, stop), counted = spans[child + side], histograms[len(stack) + 1]
            kernel.histogram(codes, order[start:stop], g, h, counted)
            kernel.subtract(sums, counted)
            stack.append((child + 1 - side, levels_left - 1))
            stack.append((child + side, levels_left - 1))
    return splits, spans, order


def find_leaves(
    X: Array, feature: Indices, threshold: Array, missing_left: Mask, left: Indices
) -> Indices:
    """Walk all rows down a tree together. A leaf is its own left child."""
    rows, node = np.arange(len(X)), np.zeros(len(X), np.intp)
    while ((child := left[node]) != node).any():
        x = X[rows, feature[node]]
        right = (x > threshold[node]) | (np.isnan(x) & ~missing_left[node])
        node = child + (right & (child != node))
    return node
