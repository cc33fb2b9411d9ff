"""A sum of trees, and the record of the run that grew it."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np
from numpy.typing import ArrayLike

from ngdlib._checks import Array, finite_array
from ngdlib.boosting import _tree
from ngdlib.boosting._binning import feature_table
from ngdlib.boosting._tree import Tree


class StopReason(StrEnum):
    """Why a run ended. Each reason equals its own name in lower case."""

    MAX_ROUNDS = auto()
    """It took all the rounds that it was allowed."""
    CONVERGED = auto()
    """The gradient g vanished."""
    STALLED = auto()
    """The gradient is not 0, but the next tree saw none of it (Pg = 0)."""
    NO_DECREASE = auto()
    """The step rule found no step that lowers the loss."""
    ZERO_CURVATURE = auto()
    """A leaf had H + λ = 0, so its value was infinite."""
    DIVERGED = auto()
    """The loss ended higher than it began, or something overflowed."""
    EARLY_STOPPING = auto()
    """The callback ended it. In an estimator, the validation loss stopped falling."""


@dataclass(frozen=True, eq=False)
class Forest:
    """The model z = ``start`` + Σₜ ``steps[t]`` × the output of ``trees[t]``.

    The trees of a round add to the predicted parameters in turn. Arrays are read-only.
    """

    start: Array
    trees: tuple[tuple[Tree, ...], ...]
    steps: Array

    def __post_init__(self) -> None:
        for field in vars(self).values():
            if isinstance(field, np.ndarray):
                field.flags.writeable = False

    def staged_predict(
        self, X: ArrayLike, start: ArrayLike | None = None
    ) -> Iterator[Array]:
        """Yield z for the rows of ``X``, at the start and after each round.

        A run that had a start for each row needs ``start`` for these rows too.
        """
        X, z = self._begin(X, start)
        yield z.copy()
        for t in range(len(self.trees)):
            yield self._add(slice(t, t + 1), X, z).copy()

    def predict(self, X: ArrayLike, start: ArrayLike | None = None) -> Array:
        """The last z that ``staged_predict`` would yield for ``X`` and ``start``."""
        return self._add(slice(None), *self._begin(X, start))

    def _begin(self, X: ArrayLike, start: ArrayLike | None) -> tuple[Array, Array]:
        if start is None and self.start.shape[-1:] not in [(), (1,)]:
            raise ValueError("this run had a start for each row, so pass start too")
        X = feature_table(X, self.trees[0][0].n_features if self.trees else None)
        z = spread(self.start if start is None else start, len(X))
        if z.shape[:-1] != self.start.shape[:-1]:
            raise ValueError("start needs one row for each predicted parameter")
        return X, z

    def _add(self, rounds: slice, X: Array, z: Array) -> Array:
        """z ← z + C·v for each of these rounds, in place."""
        if trees := [tree for each in self.trees[rounds] for tree in each]:
            steps = np.repeat(self.steps[rounds], len(self.trees[0]))
            _tree.engine().add_trees(X, trees, steps, np.atleast_2d(z))
        return z


@dataclass(frozen=True, eq=False)
class Run(Forest):
    """A finished run of T rounds, which predicts as a :class:`Forest`.

    ``losses`` has T + 1 entries: the summed loss at the start and after each round.
    Round t goes from ``losses[t]`` to ``losses[t + 1]`` by adding ``steps[t]`` times
    the output of ``trees[t]``, which holds one tree for each predicted parameter.
    It began with ‖g‖ = ``gradient_norms[t]`` and ‖Pg‖ = ``projected_norms[t]``, where
    P replaces each entry by its leaf's mean. Means and norms use the sample weights.
    The run began at ``start``, and ``stop_reason`` says why it ended.
    """

    losses: Array
    gradient_norms: Array
    projected_norms: Array
    stop_reason: StopReason


def spread(start: ArrayLike, n: int) -> Array:
    """Return a starting prediction for each of n rows, along the last axis."""
    start = finite_array("start", start)
    if start.ndim > 2 or start.shape[-1:] not in [(), (1,), (n,)]:
        raise ValueError(
            f"start has shape {start.shape}, but must be a number or have shape "
            f"({n},); for k parameters, (k, 1) or (k, {n})"
        )
    return start + np.zeros(n)
