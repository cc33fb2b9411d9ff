"""How far to move. A step rule is any function of ``(objective, w, v)`` that returns
the multiple s of the direction v to add to w.

``safe`` and ``line_search`` never raise the loss, though near the minimum its computed
value may wobble by rounding. They return 0 if v is not downhill, which ends the run.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import expit

from ngdlib._checks import Array, require_positive, vector
from ngdlib.descent._objective import LogisticObjective

__all__ = ["StepRule", "constant", "line_search", "safe"]

StepRule = Callable[[LogisticObjective, Array, Array], float]

# A search ends once the slope has shrunk to this fraction of its first value.
_FLAT_ENOUGH = 0.1
_EPSILON, _TINY = np.finfo(float).eps, np.finfo(float).tiny


def constant(step: float) -> StepRule:
    """The same step every time. A number given to ``descend`` means this rule."""
    require_positive("step", step)
    return lambda objective, w, v: step


def safe(objective: LogisticObjective, w: Array, v: Array) -> float:
    """s = log(1 + tν/c)/t, which provably lowers the loss (chapter 6).

    Here ν = −∇Lᵀv, c = vᵀ(F + diag(l2))v, and t is the largest change that v makes
    to a logit. For the natural gradient c = ν. One outlier can make s very short.

    >>> objective = LogisticObjective([[1.0], [-1.0]], [1, 0])
    >>> round(safe(objective, np.zeros(1), np.array([2.0])), 4)  # log(3)/2
    0.5493
    """
    with np.errstate(over="ignore", invalid="ignore"):
        line = _Line(objective, w, v)
        if not line.is_downhill():
            return 0.0
        # The bound survives any larger c, so one that underflows is rounded up.
        nu, c, t = -line.first_slope, line.curvature() + _TINY, np.abs(line.dz).max()
    if t == 0:
        return float(nu / c)
    return float(np.logaddexp(0, np.log(t) + np.log(nu) - np.log(c)) / t)


def line_search(objective: LogisticObjective, w: Array, v: Array) -> float:
    """An s that lowers φ(s) = L(w + sv) and leaves a tenth of its slope, or less.

    It tries s = 1 first, so Newton's method keeps its speed. Then it brackets and
    bisects on a logarithmic scale, so the length of v hardly matters. A trial costs
    O(n + d). Only slopes are compared, as they keep their digits near the minimum.

    >>> objective = LogisticObjective([[1.0]] * 4, [1, 1, 1, 0])
    >>> s = line_search(objective, np.zeros(1), np.array([1e-30]))
    >>> round(s * 1e-30)  # the minimum is at log(3)
    1
    """
    with np.errstate(over="ignore", invalid="ignore"):
        line = _Line(objective, w, v)
        if not line.is_downhill():
            return 0.0
        short, s, long = 0.0, 1.0, math.inf
        while short < s < long:
            slope = line.slope(s)
            flat = abs(slope) <= -_FLAT_ENOUGH * line.first_slope
            # φ is convex, so φ(s) − φ(0) ≤ (φ′(s/2) + φ′(s))·s/2.
            if flat and (slope <= 0 or line.slope(s / 2) + slope < 0):
                return s
            short, long = (s, long) if slope < 0 else (short, s)
            if long == math.inf:
                s *= min(2 * s, 1e3)
            elif short == 0:
                s *= max(s / 2, 1e-3)
            else:
                s = math.sqrt(short) * math.sqrt(long)
    return short


class _Line:
    """φ(s) = L(w + sv). Once Xw and Xv are known, no trial needs X again."""

    def __init__(self, objective: LogisticObjective, w: Array, v: Array) -> None:
        d = objective.X.shape[1]
        self.objective = objective
        self.w = vector("w", w, d, "column of X")
        self.v = vector("v", v, d, "column of X")
        # Mirrored so that every label is 0. A row of weight 0 has no say.
        mirror = (1 - 2 * objective.y) * (objective.sample_weight > 0)
        self.z = mirror * objective.logits(self.w)
        self.dz = mirror * objective.logits(self.v)
        self.p = expit(self.z)
        self.first_slope = _finite(self.slope(0.0))

    def slope(self, s: float) -> float:
        p = expit(self.z + s * self.dz) if s else self.p
        fit = self.objective.mean(p * self.dz)
        return float(fit + (self.objective.l2 * (self.w + s * self.v)) @ self.v)

    def curvature(self) -> float:
        fit = self.objective.mean(self.p * expit(-self.z) * self.dz * self.dz)
        return _finite(float(fit + (self.objective.l2 * self.v) @ self.v))

    def is_downhill(self) -> bool:
        """Whether the first slope is negative by more than rounding could explain."""
        mean, p = self.objective.mean, self.p
        terms = p * np.abs(self.dz)
        size = mean(terms) + np.abs(self.objective.l2 * self.w) @ np.abs(self.v)
        if -self.first_slope > 1e-4 * size:  # spare the pass over X below
            return True
        blocks = np.array_split(self.objective.X, 1 + self.objective.X.size // 2**16)
        logit_size = np.concatenate([np.abs(rows) @ np.abs(self.w) for rows in blocks])
        size += mean(terms * (1 - p) * logit_size)
        return bool(-self.first_slope > 4 * _EPSILON * size)


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise FloatingPointError("the loss overflowed along v: rescale X or v")
    return value
