import numpy as np
import pytest
from matplotlib.figure import Figure

from ngdlib import plots


@pytest.fixture
def ax():
    return Figure().subplots()


def test_each_class_gets_its_own_points(ax):
    plots.classes(ax, [[1, 2], [3, 4], [5, 6]], [0, 1, 0])
    drawn = {dots.get_label(): dots.get_offsets().tolist() for dots in ax.collections}
    assert drawn == {"$y = 1$": [[3, 4]], "$y = 0$": [[1, 2], [5, 6]]}


def test_contours_lie_on_the_level_set(ax):
    plots.contours(ax, lambda v: v[0] ** 2 + 4 * v[1] ** 2, (-2, 2), (-1, 1), [1])
    x, y = ax.collections[0].get_paths()[0].vertices.T
    np.testing.assert_allclose(x**2 + 4 * y**2, 1, atol=0.01)


def test_paths_and_arrows_go_where_they_are_told(ax):
    plots.path(ax, [[0, 1], [2, 3]])
    plots.arrow(ax, (1, 1), (2, -3), "black")
    assert ax.lines[0].get_xydata().tolist() == [[0, 1], [2, 3]]
    assert (ax.texts[0].xyann, ax.texts[0].xy) == ((1, 1), (3, -2))


def test_what_cannot_be_drawn_is_refused(ax):
    with pytest.raises(ValueError, match="two columns"):
        plots.path(ax, np.zeros((4, 3)))
    with pytest.raises(ValueError, match="0 or 1"):
        plots.classes(ax, np.zeros((2, 2)), [-1, 1])
    with pytest.raises(ValueError, match="NaN"):
        plots.contours(ax, lambda v: np.nan, (0, 1), (0, 1), [1])
