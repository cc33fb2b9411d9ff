"""The one loop behind every method of descent, and the record that it leaves."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import partial
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ngdlib._checks import Array, finite_array, require_count, vector
from ngdlib.descent._glm import GLMObjective
from ngdlib.descent._guards import Checked
from ngdlib.descent._memory import with_fresh_memory
from ngdlib.descent._minimum import is_minimum
from ngdlib.descent._protocols import Direction, Objective, StepRule
from ngdlib.descent.steps import constant

# A relative rise in the loss smaller than this may be rounding.
_ROUNDING = 1e-9


@with_fresh_memory
def iterates(
    objective: Objective, direction: Direction, step: StepRule, w: Array
) -> Iterator[Array]:
    """Yield each w after ``w``, for ever: ``descend``, with no checks and no record.

    ``direction`` and ``step`` are functions, and are given the ``objective``.
    """
    while True:
        v = direction(objective, w)
        s = step(objective, w, v)
        w = w + s * v
        yield w


class StopReason(StrEnum):
    """Why a run ended. Each reason equals its own name in lower case."""

    MAX_STEPS = auto()
    """It took all ``n_steps`` updates."""
    CONVERGED = auto()
    """It reached a minimum, ‖∇L‖ fell to ``tol``, or ``until`` returned true."""
    STALLED = auto()
    """The step rule returned 0 away from a minimum, or before ``until`` held."""
    DIVERGED = auto()
    """The loss ended higher than it began, or the weights or the loss overflowed."""
    SINGULAR_MATRIX = auto()
    """The direction's matrix could not be inverted."""
    NON_FINITE_STEP = auto()
    """The direction or the step rule produced NaN or infinity."""


@dataclass(frozen=True, eq=False)
class Trace:
    """A finished run. Entry 0 is the start, and entry t follows update t.

    ``losses`` has a number for each entry and ``weights`` a row. Both are read-only and
    finite, and are shorter if the run stopped early. ``stop_reason`` says why it ended.
    """

    losses: Array
    weights: Array
    stop_reason: StopReason

    def __post_init__(self) -> None:
        self.losses.flags.writeable = self.weights.flags.writeable = False


def descend(
    objective: Objective,
    direction: Direction,
    step: float | StepRule,
    n_steps: int,
    *,
    start: ArrayLike | None = None,
    tol: float | None = None,
    until: Callable[[Any, Array], bool] | None = None,
) -> Trace:
    """Repeat w ← w + s·v, with v from ``direction`` and s from ``step``.

    Parameters
    ----------
    objective : Objective
        A :class:`GLMObjective`, or anything with ``loss(w)`` and ``gradient(w)``.
    direction : callable
        One of :mod:`~ngdlib.descent.directions`, or any function of ``(objective, w)``.
        ``gradient`` is −∇L. ``fisher`` is the natural gradient −F⁻¹∇L, and needs the
        objective's ``fisher(w)``. ``empirical_fisher`` and ``centered_fisher`` estimate
        F from its scores, and ``damped(μ)`` suits a singular F. With many weights, try
        ``diagonal_fisher``, ``woodbury``, ``conjugate_gradient()`` or ``LBFGS()``.
    step : float or callable
        A positive number is a fixed s, even if the loss rises. The rules of
        :mod:`~ngdlib.descent.steps` lower the loss: ``backtracking`` halves s from 1,
        ``line_search`` goes near the lowest point along v, and ``safe`` is a formula
        for a linear model. Your own is a function of ``(objective, w, v)``.
    n_steps : int
        The most updates to take.
    start : array-like, optional
        The first w. Only a ``GLMObjective`` has a default, which is 0.
    tol : float, optional
        Stop as soon as ‖∇L‖ ≤ tol, a test that depends on the features' units.
    until : callable, optional
        Stop as soon as ``until(objective, w)`` is true, even at the start. Without it,
        a step of 0 counts as converged if the loss confirms a minimum.

    Returns
    -------
    Trace
        The ``weights`` and ``losses`` at the start and after each update, so the
        answer is ``weights[-1]``. A run that diverges or meets a singular matrix
        returns too: check its ``stop_reason``, a :class:`StopReason`.

    Examples
    --------
    >>> from ngdlib.descent import LogisticObjective, directions
    >>> objective = LogisticObjective([[1.0]] * 4, [1, 1, 1, 0])
    >>> trace = descend(objective, directions.fisher, step=1, n_steps=20, tol=1e-10)
    >>> print(trace.stop_reason, np.exp(trace.weights[-1]).round(6))  # odds of 3 to 1
    converged [3.]
    """
    if not callable(direction):
        raise TypeError(
            f"direction must be a function such as directions.fisher; got {direction!r}"
        )
    require_count("n_steps", n_steps, least=0)
    if tol is not None and not (isinstance(tol, Real) and 0 <= tol < np.inf):
        raise ValueError(f"tol must be a non-negative number or None; got {tol!r}")
    if until is not None and not callable(until):
        raise TypeError(f"until must be a function of (objective, w); got {until!r}")
    rule = step if callable(step) else constant(step)
    w = _start(objective, start)
    checked = Checked(objective, Objective, len(w))

    def converged(w: Array) -> bool:
        flat = tol is not None and np.linalg.norm(checked.gradient(w)) <= tol
        return bool(flat or (until and until(objective, w.copy())))

    path = iterates(objective, partial(_direction, direction), partial(_step, rule), w)
    trace = _record(checked, w, islice(path, n_steps), converged)
    stopped = trace.stop_reason == StopReason.STALLED and until is None
    if stopped and is_minimum(checked, trace.weights[-1], trace.losses[0]):
        return replace(trace, stop_reason=StopReason.CONVERGED)
    return trace


# Overflow is an outcome that the trace reports, so NumPy need not warn of it.
@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def _record(
    objective: Checked, w: Array, path: Iterator[Array], done: Callable[[Array], bool]
) -> Trace:
    """Follow the path from w, and say why it ended."""
    weights, losses = [w], [objective.loss(w)]
    if not np.isfinite(losses[0]):
        raise ValueError(
            "the loss overflows at start, or is undefined there: "
            "rescale the data, or choose another start"
        )
    try:
        while not done(w):
            w = next(path)
            if (loss := objective.trial_loss(w)) == np.inf:
                raise OverflowError
            weights.append(w)
            losses.append(loss)
        return Trace(np.array(losses), np.array(weights), StopReason.CONVERGED)
    except StopIteration:
        reason = StopReason.MAX_STEPS
    except _StalledError:
        reason = StopReason.STALLED
    except OverflowError:
        reason = StopReason.DIVERGED
    except np.linalg.LinAlgError:
        reason = StopReason.SINGULAR_MATRIX
    except FloatingPointError:
        reason = StopReason.NON_FINITE_STEP
    # Runaway weights soon make the matrix singular too. Report the cause, not that.
    if losses[-1] - losses[0] > _ROUNDING * abs(losses[0]):
        reason = StopReason.DIVERGED
    return Trace(np.array(losses), np.array(weights), reason)


def _start(objective: Objective, start: ArrayLike | None) -> Array:
    if isinstance(objective, GLMObjective):
        d = objective.X.shape[1]
        start = np.zeros(d) if start is None else start
        return vector("start", start, d, "column of X")
    if start is None:
        raise TypeError(f"give start, the first weights of {type(objective).__name__}")
    w = finite_array("start", start)
    if w.ndim != 1 or not w.size:
        raise ValueError(f"start has shape {w.shape}, but must be a vector of weights")
    return w


def _direction(direction: Direction, objective: Objective, w: Array) -> Array:
    # A copy, so that a function that works in place cannot rewrite the trace.
    v = np.asarray(direction(objective, w.copy()))
    if v.shape != w.shape:
        raise ValueError(f"direction returned shape {v.shape}, but w has {w.shape}")
    if not np.isfinite(v).all():
        raise FloatingPointError
    return v


def _step(rule: StepRule, objective: Objective, w: Array, v: Array) -> float:
    s = rule(objective, w.copy(), v)
    if not isinstance(s, Real):
        raise ValueError(f"the step rule must return one number; got {s!r}")
    if not np.isfinite(s):
        raise FloatingPointError
    if s == 0:
        raise _StalledError
    return float(s)


class _StalledError(Exception):
    """The step rule returned 0."""
