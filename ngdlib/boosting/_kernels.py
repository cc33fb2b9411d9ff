"""The loops where a tree spends its time, as plain functions of arrays."""

from typing import NamedTuple

import numpy as np

from ngdlib._checks import Array, Indices, Mask
from ngdlib.boosting._binning import Codes

# Gains this close are tied, so that the order of a sum cannot choose the split.
_TIE = 1e-9
# A gain is a difference of scores, and inherits their relative rounding error.
_ROUNDING = 1e-13
# Temporary arrays of about this many entries stay in the processor's cache.
_BLOCK = 2**14


class Limits(NamedTuple):
    max_depth: int
    min_rows: int
    min_weight: float
    reg_lambda: float


def histogram(codes: Codes, n_bins: int, rows: Indices, g: Array, h: Array) -> Array:
    """Σg, Σh and Σ1 over the rows up to each code: shape (3, features, n_bins + 1)."""
    d, width = len(codes), min(len(codes), 1 + _BLOCK // len(rows))
    terms = np.empty((width, len(rows)), complex)  # one addition sums both g and h
    terms.real, terms.imag = g[rows], h[rows]
    offset = np.arange(0, width * (n_bins + 1), n_bins + 1)[:, None]
    totals, sums = np.zeros((d, n_bins + 1), complex), np.empty((3, d, n_bins + 1))
    for j in range(0, d, width):
        some = codes[j : j + width]
        some = some.take(rows, axis=1) if len(rows) < len(g) else some
        cell = (some + offset[: len(some)]).ravel()
        np.add.at(totals[j:].ravel(), cell, terms.ravel()[: len(cell)])
        counts = np.bincount(cell, minlength=len(some) * (n_bins + 1))
        sums[2, j : j + width] = counts.reshape(len(some), -1).cumsum(axis=1)
    totals = totals.cumsum(axis=1)
    sums[0], sums[1] = totals.real, totals.imag
    return sums


def best_split(sums: Array, limits: Limits) -> tuple[int, int, int]:
    """The feature (or −1 for no split), the last bin to go left, and whether NaN does.

    Ties go to the lowest feature and bin.
    """
    total, count = sums[..., -1:], sums[2]
    filled = count > 0
    filled[:, 1:] = count[:, 1:] > count[:, :-1]

    def score(left: Array, candidate: Mask) -> Array:
        (G, H, N), (G_right, H_right, N_right) = left, total - left
        candidate = candidate & (np.minimum(N, N_right) >= limits.min_rows)
        candidate &= np.minimum(H, H_right) >= limits.min_weight
        both = G * (G / (H + limits.reg_lambda))
        both += G_right * (G_right / (H_right + limits.reg_lambda))
        return np.where(candidate, both, -np.inf)

    scores = score(sums, filled)[..., None]
    if filled[:, -1].any():  # try NaN on the left too
        missing = total - sums[..., -2:-1]
        scores = np.dstack([scores, score(sums + missing, filled & filled[:, -1:])])
    enough = good_enough(scores.max(), sums, limits)
    if np.isnan(enough):
        return -1, 0, 0
    place, side = divmod(int((scores >= enough).argmax()), scores.shape[2])
    return *divmod(place, scores.shape[1]), side


def good_enough(best: float, sums: Array, limits: Limits) -> float:
    """The least score that ties with the best, or NaN if it is better not to split."""
    G, H = sums[0, 0, -1], sums[1, 0, -1]
    gain = best - G * (G / (H + limits.reg_lambda))
    slack = _TIE * abs(gain) + _ROUNDING * best
    # A split that gains nothing is kept, for its children may: think of XOR.
    return best - slack if -slack <= gain and abs(gain) < np.inf else np.nan


def partition(rows: Indices, column: Codes, last_bin: int, also_left: int) -> int:
    """Move the rows that go left to the front, in order, and count them."""
    code = column.take(rows)
    left = (code <= last_bin) | (code == also_left)
    front, back = rows.compress(left), rows.compress(~left)
    rows[: len(front)], rows[len(front) :] = front, back
    return len(front)


def find_leaves(
    X: Array, feature: Indices, threshold: Array, missing_left: Mask, left: Indices
) -> Indices:
    """Walk all rows down a tree together. A leaf is its own left child."""
    rows, node = np.arange(len(X)), np.zeros(len(X), np.intp)
    while ((child := left[node]) != node).any():
        x = X[rows, feature[node]]
        node = child + ((x > threshold[node]) | (np.isnan(x) & ~missing_left[node]))
    return node
