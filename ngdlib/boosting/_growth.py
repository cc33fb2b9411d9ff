"""Grow one tree, node by node. With Numba, this same function is compiled."""

import numpy as np

from ngdlib._checks import Array, Indices
from ngdlib.boosting._binning import Codes
from ngdlib.boosting._kernels import Limits, best_split, histogram, partition


def grow(
    codes: Codes, edges: Array, g: Array, h: Array, weight: Array, limits: Limits
) -> tuple[tuple, Indices, Array]:
    """Return a ``Tree``'s arrays, each row's leaf, and each leaf's G/√weight.

    The last is a vector as long as Pg.
    """
    if h.min() < 0:
        raise ValueError("the curvature h is negative, so it measures no distance")
    g, h = weight * g, weight * h
    splits, leaf = _split(codes, edges.shape[1], g, h, limits)
    G, H, mass = np.bincount(leaf, g), np.bincount(leaf, h), np.bincount(leaf, weight)

    n = len(splits)
    feature, left = np.zeros(n, np.intp), np.zeros(n, np.intp)
    threshold, value, share = np.zeros(n), np.zeros(n), np.zeros(n)
    missing_left = np.zeros(n, np.bool_)
    for node in range(n - 1, -1, -1):  # children first
        j, last_bin, missing, child = splits[node]
        feature[node], threshold[node], left[node] = j, edges[j, last_bin], child
        if child != node:
            mass[node] = mass[child] + mass[child + 1]
        elif G[node]:
            value[node] = -G[node] / (H[node] + limits.reg_lambda)
            share[node] = G[node] / np.sqrt(mass[node])
        if missing == _UNSEEN:  # then NaN follows the crowd
            missing = mass[child] >= mass[child + 1] * (1 - 1e-9)
        missing_left[node] = missing
    return (feature, threshold, missing_left, left, value), leaf, share


_UNSEEN = -1


def _split(
    codes: Codes, n_bins: int, g: Array, h: Array, limits: Limits
) -> tuple[list[tuple[int, int, int, int]], Indices]:
    """Each node's (feature, last bin, missing_left, left), and each row's leaf."""
    top, order = n_bins - 1, np.arange(len(g))
    splits = [(0, top, 1, 0)]  # a leaf sends all rows left, to itself
    members = [order]  # a node's rows lie side by side in the order
    queue = [(0, histogram(codes, n_bins, order, g, h), 0)]
    for node, sums, depth in queue:
        feature, last_bin, missing_left = best_split(sums, limits)
        if feature < 0 or depth == limits.max_depth:
            continue
        rows, count, left = members[node], sums[2, feature], len(splits)
        if count[last_bin] == count[top]:  # NaN against all numbers, even unseen ones
            last_bin = top
        cut = partition(rows, codes[feature], last_bin, n_bins if missing_left else 0)
        missing_left = _UNSEEN if count[top] == len(rows) else missing_left
        splits[node] = feature, last_bin, missing_left, left
        splits += [(0, top, 1, left), (0, top, 1, left + 1)]
        members += [rows[:cut], rows[cut:]]

        if depth + 1 < limits.max_depth:
            # Count only the smaller child. Its sibling is what is left of the parent.
            smaller = left + (2 * cut > len(rows))
            counted = histogram(codes, n_bins, members[smaller], g, h)
            subtract(sums, counted)
            for child in range(left, left + 2):
                if len(members[child]) >= 2 * limits.min_rows:
                    queue.append((child, counted if child == smaller else sums, depth + 1))

    leaf = np.empty(len(g), np.intp)
    for node, rows in enumerate(members):
        if splits[node][3] == node:
            leaf[rows] = node
    return splits, leaf


def subtract(sums: Array, counted: Array) -> None:
    flat = sums.ravel()
    flat -= counted.ravel()
