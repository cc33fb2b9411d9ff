"""Recurring pieces of figures. Each draws on the axes that it is given."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ngdlib._checks import Array, finite_array, require_binary, vector
from ngdlib.plots._style import COLORS


def classes(ax: Axes, X: ArrayLike, y: ArrayLike) -> None:
    """Scatter the two columns of ``X`` on ``ax``: filled if ``y`` is 1, else hollow."""
    X = _points("X", X)
    y = vector("y", y, len(X), "row of X")
    require_binary(y)
    for label, fill in [(1, COLORS["ink"]), (0, "white")]:
        x1, x2 = X[y == label].T
        ax.scatter(x1, x2, 18, fill, edgecolor=COLORS["ink"], label=f"$y = {label}$")
    ax.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")


def contours(
    ax: Axes,
    f: Callable[[Array], float],
    xlim: tuple[float, float],
    ylim: tuple[float, float],
    levels: Sequence[float],
    *,
    labelled: bool = True,
    **style: Any,
) -> None:
    """Draw on ``ax`` the curves where ``f``, a function of a point, takes ``levels``.

    ``xlim`` and ``ylim`` bound the view, ``labelled`` writes each curve's level on it,
    and ``style`` goes to Matplotlib's ``contour``.
    """
    style = {"colors": COLORS["guide"], "linewidths": 0.7, **style}
    curves = ax.contour(*on_grid(f, xlim, ylim), levels, **style)
    if labelled:
        ax.clabel(curves, fontsize=8, fmt="%g")
    ax.set(xlim=xlim, ylim=ylim, aspect="equal")


def path(ax: Axes, points: ArrayLike, **style: Any) -> None:
    """Join ``points`` on ``ax``, with a dot at each. ``style`` goes to ``ax.plot``."""
    x, y = _points("points", points).T
    style = {"marker": "o", "linewidth": 1.2, **style}
    ax.plot(x, y, **style)


def arrow(ax: Axes, start: ArrayLike, step: ArrayLike, color: str) -> None:
    """Draw on ``ax`` the move from ``start`` to ``start + step``, in ``color``."""
    tail = vector("start", start, 2, "axis")
    tip = tail + vector("step", step, 2, "axis")
    look = {"arrowstyle": "-|>", "color": color, "lw": 1.6, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", (tip[0], tip[1]), (tail[0], tail[1]), arrowprops=look)


def on_grid(
    f: Callable[[Array], float], xlim: tuple[float, float], ylim: tuple[float, float]
) -> tuple[Array, Array, Array]:
    xs, ys = np.linspace(*xlim, 61), np.linspace(*ylim, 61)
    return xs, ys, finite_array("f", [[f(np.array([x, y])) for x in xs] for y in ys])


def _points(name: str, points: ArrayLike) -> Array:
    array = finite_array(name, points)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(f"{name} has shape {array.shape}, but needs two columns")
    return array
