"""Grow trees, and walk rows down them. With Numba, this same growth is compiled.

The tree is chapter 11's: split each node where the gain is largest, and give each leaf
the value −G/(H + λ). Two things make it quick. A node's rows are one span of a single
array, ``order``, which each split rearranges in place. And G and H for every possible
split come from the node's histogram (``_kernels``), which is the sum of its children's,
so only the smaller child has to be counted.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ngdlib._checks import Array, Indices, Mask
from ngdlib.boosting import _kernels as kernel
from ngdlib.boosting._binning import Binned
from ngdlib.boosting._kernels import Limits, Span, score

_UNSEEN = -1


class Split(NamedTuple):
    feature: int
    last_bin: int  # the last to go left
    nan_left: int  # 1, 0, or _UNSEEN if none of the node's rows had NaN
    child: int  # the left one, or 0 in a leaf


class Nodes(NamedTuple):
    """The arrays of one ``Tree`` after another, and each leaf's part of ‖Pg‖."""

    feature: Indices
    threshold: Array
    missing_left: Mask
    left: Indices
    value: Array
    gain: Array
    projected: Array

    @classmethod
    def zeros(cls, n: int) -> "Nodes":
        kinds = np.intp, float, bool, np.intp, float, float, float
        return cls(*[np.zeros(n, kind) for kind in kinds])


def grow_each(
    table: Binned,
    g: Array,
    h: Array,
    weight: Array,
    limits: Limits,
    nodes: Nodes,
    leaf: Indices,
    ends: Indices,
) -> None:
    """Grow tree k from ``g[k]`` and ``h[k]``, in nodes ``ends[k]`` to ``ends[k + 1]``.

    A round takes one call, since on a small table a call costs as much as a tree.
    """
    depth, least_N, least_H, reg_lambda = limits
    for k in range(len(g)):
        # Without λ, a child whose H = 0 came out a little above 0 must not pass.
        noise = 0.0 if reg_lambda or h[k].min() else 1e-14 * h[k].cumsum()[-1]
        limits = Limits(depth, least_N, max(least_H, noise), reg_lambda)
        at = ends[k]
        ends[k + 1] = at + grow(table, g[k], h[k], weight, limits, nodes, leaf[k], at)


def grow(
    table: Binned,
    g: Array,
    h: Array,
    weight: Array,
    limits: Limits,
    nodes: Nodes,
    leaf: Indices,
    first: int,
) -> int:
    """Fill in each row's ``leaf``, and ``nodes`` from ``first`` on. Count the nodes."""
    splits, spans, order = split_rows(table, g, h, limits)
    by_level = [0]  # the splits came depth first, but a Tree is numbered level by level
    for node in range(len(splits)):
        split, at = splits[by_level[node]], first + node
        nodes.feature[at], nodes.missing_left[at] = split.feature, split.nan_left
        nodes.threshold[at] = table.edges[split.feature, split.last_bin]
        nodes.left[at] = len(by_level) if split.child else node
        if split.child:
            by_level += [split.child, split.child + 1]

    spans = [spans[k] for k in by_level]
    G, H, mass = kernel.leaf_sums(order, spans, g, h, weight, leaf)
    for node in range(len(splits) - 1, -1, -1):  # children first
        at = first + node
        a, b = nodes.left[at], nodes.left[at] + 1
        if a != node:
            G[node], H[node], mass[node] = G[a] + G[b], H[a] + H[b], mass[a] + mass[b]
            after = score(G[a], H[a], limits) + score(G[b], H[b], limits)
            nodes.gain[at] = after - score(G[node], H[node], limits)
            if splits[by_level[node]].nan_left == _UNSEEN:  # then NaN follows the crowd
                nodes.missing_left[at] = mass[a] >= mass[b] * (1 - 1e-9)
        elif G[node]:
            nodes.value[at] = -G[node] / (H[node] + limits.reg_lambda)
            # Pg gives each of the leaf's rows their mean of g, which is G/mass.
            nodes.projected[at] = G[node] / np.sqrt(mass[node])
    return len(splits)


def split_rows(
    table: Binned, g: Array, h: Array, limits: Limits
) -> tuple[list[Split], list[Span], Indices]:
    """Each node's split, each leaf's span, and the order of the rows.

    It goes depth first, so that few histograms are alive and they stay in the cache.
    The node at ``stack[k]`` owns ``histograms[k]``.
    """
    n_features, n_bins = table.edges.shape
    top_bin, order = n_bins - 1, np.arange(len(g))
    unsplit = Split(0, top_bin, 1, 0)  # it sends all rows left
    splits, spans, stack = [unsplit], [(0, len(g))], [(0, limits.max_depth)]
    histograms = np.empty((limits.max_depth + 1, 3, n_features, n_bins + 1))
    kernel.histogram(table, order, g, h, histograms[0])
    while stack:
        node, levels_left = stack.pop()
        (start, stop), sums = spans[node], histograms[len(stack)]
        if not levels_left or stop - start < 2 * limits.min_samples_leaf:
            continue
        feature, last_bin, nan_left = kernel.best_split(sums, table.widths, limits)
        if feature < 0:
            continue
        count, rows, child = sums[2, feature], order[start:stop], len(splits)
        while last_bin and count[last_bin - 1] == count[last_bin]:
            last_bin -= 1  # rounding chose an empty bin
        if count[last_bin] == count[top_bin]:
            last_bin = top_bin  # NaN against all numbers, even unseen ones
        also_left = n_bins if nan_left else 0  # NaN's code, or one that goes anyway
        n_left = kernel.partition(rows, table.codes[feature], last_bin, also_left)
        nan_left = _UNSEEN if count[top_bin] == len(rows) else nan_left
        splits[node], spans[node] = Split(feature, last_bin, nan_left, child), (0, 0)
        splits += [unsplit, unsplit]
        spans += [(start, start + n_left), (start + n_left, stop)]

        if levels_left > 1:
            smaller = child + int(2 * n_left > len(rows))
            larger = 2 * child + 1 - smaller
            (start, stop), counted = spans[smaller], histograms[len(stack) + 1]
            kernel.histogram(table, order[start:stop], g, h, counted)
            kernel.subtract(sums, counted, table.widths)  # this leaves the larger's
            stack += [(larger, levels_left - 1), (smaller, levels_left - 1)]
    return splits, spans, order


def find_leaves(X: Array, tree: Any) -> Indices:
    """Walk all rows down a tree together. A leaf is its own left child."""
    rows, node = np.arange(len(X)), np.zeros(len(X), np.intp)
    while ((child := tree.left[node]) != node).any():
        x = X[rows, tree.feature[node]]
        right = (x > tree.threshold[node]) | (np.isnan(x) & ~tree.missing_left[node])
        node = child + (right & (child != node))
    return node


def add_trees(X: Array, trees: Sequence[Any], steps: Array, z: Array) -> None:
    """Add each tree's output, times its step, to the rows of z in turn."""
    for t, (tree, step) in enumerate(zip(trees, steps, strict=True)):
        z[t % len(z)] += step * tree.value[find_leaves(X, tree)]
