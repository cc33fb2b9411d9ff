"""The loops where a tree spends its time, as plain functions of arrays.

``sums[:, feature, code]`` is a node's running histogram: Σg, Σh and Σ1 over its rows
up to that code. NaN has the last code.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ngdlib._checks import Array, Indices
from ngdlib.boosting._binning import Codes

Span = tuple[int, int]

# Gains this close are tied, so that the order of a sum cannot choose the split.
_TIE = 1e-9
# A gain is a difference of scores, and inherits their relative rounding error.
_ROUNDING = 1e-13
# Temporary arrays of about this many entries stay in the processor's cache.
_BLOCK = 2**14


class Limits(NamedTuple):
    max_depth: int
    min_rows: float
    min_weight: float
    reg_lambda: float


def histogram(codes: Codes, rows: Indices, g: Array, h: Array, sums: Array) -> None:
    _, d, n_codes = sums.shape
    width = min(d, 1 + _BLOCK // len(rows))  # how many features to count at once
    terms = np.empty((width, len(rows)), complex)  # one addition sums both g and h
    terms.real, terms.imag = g.take(rows), h.take(rows)
    offset = np.arange(0, width * n_codes, n_codes)[:, None]
    totals, counts = np.zeros(d * n_codes, complex), np.zeros(d * n_codes, int)
    for j in range(0, d, width):
        some = codes[j : j + width]
        some = some.take(rows, axis=1) if len(rows) < len(g) else some
        cell = (some + offset[: len(some)] if width > 1 else some.astype(int)).ravel()
        np.add.at(totals[j * n_codes :], cell, terms.ravel()[: len(cell)])
        np.add.at(counts[j * n_codes :], cell, 1)
    running = totals.reshape(d, -1).cumsum(axis=1)
    sums[0], sums[1] = running.real, running.imag
    sums[2] = counts.reshape(d, -1).cumsum(axis=1)


def subtract(sums: Array, part: Array) -> None:
    sums -= part


def score(left: Any, right: Any, limits: Limits) -> tuple[Any, Any]:
    """Σ G²/(H + λ) over two children, and whether both are big enough."""
    (G, H, N), (G_right, H_right, N_right) = left, right
    _, rows, weight, damping = limits
    both = G * (G / (H + damping)) + G_right * (G_right / (H_right + damping))
    return both, (rows <= N) & (N_right >= rows) & (weight <= H) & (H_right >= weight)


def good_enough(best: float, sums: Array, limits: Limits) -> float:
    """The least score that ties with the best, or NaN if it is better not to split."""
    G, H = sums[0, 0, -1], sums[1, 0, -1]
    gain = best - G * (G / (H + limits.reg_lambda))
    slack = _TIE * abs(gain) + _ROUNDING * best
    # A split that gains nothing is kept, for its children may: think of XOR.
    return best - slack if math.isfinite(gain) and gain >= -slack else math.nan


def best_split(sums: Array, limits: Limits) -> tuple[int, int, int]:
    """The feature (or −1 for no split), the last bin to go left, and whether NaN does.

    Ties go to the lowest feature and bin.
    """
    total, numbers = sums[..., -1:], sums[..., -2:-1]
    both, allowed = score(sums, total - sums, limits)
    if np.count_nonzero(has_nan := total[2] > numbers[2]):  # try NaN on the left too
        left = sums + (total - numbers)
        other, valid = score(left, total - left, limits)
        both = np.dstack([both, other])
        allowed = np.dstack([allowed, valid & has_nan & (sums[2] > 0)])
    scores = np.where(allowed, both, -np.inf).ravel()
    enough = good_enough(scores[scores.argmax()], sums, limits)
    if math.isnan(enough):
        return -1, 0, 0
    n_sides = len(scores) // sums[0].size
    place, side = divmod(int((scores >= enough).argmax()), n_sides)
    return *divmod(place, sums.shape[2]), side


def partition(rows: Indices, column: Codes, last_bin: int, also_left: int) -> int:
    """Move the rows that go left to the front, in order, and count them."""
    code = column.take(rows)
    left = (code <= last_bin) | (code == also_left) if also_left else code <= last_bin
    front, back = rows.compress(left), rows.compress(~left)
    rows[: len(front)], rows[len(front) :] = front, back
    return len(front)


def leaf_sums(
    order: Indices, spans: list[Span], g: Array, h: Array, weight: Array
) -> tuple[Indices, Any]:
    """Each row's leaf, which is the span that holds it, and each leaf's three sums."""
    leaf = np.empty(len(g), np.intp)
    for node, (start, stop) in enumerate(spans):
        leaf[order[start:stop]] = node
    return leaf, [np.bincount(leaf, terms) for terms in (g, h, weight)]
