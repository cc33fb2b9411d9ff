"""Descent in prediction space: a curvature, a tree, a step rule and one loop."""

from ngdlib.boosting import curvatures, steps, trees
from ngdlib.boosting._libraries import custom_objective, train_lightgbm
from ngdlib.boosting._loop import boost
from ngdlib.boosting._run import Forest, Run, StopReason
from ngdlib.boosting._tree import Tree, TreeGrower
from ngdlib.boosting.trees import leaf_value, split_gain

__all__ = [  # noqa: RUF022, as the API reference follows this order
    "boost",
    "Run",
    "StopReason",
    "Forest",
    "Tree",
    "TreeGrower",
    "curvatures",
    "custom_objective",
    "leaf_value",
    "split_gain",
    "steps",
    "train_lightgbm",
    "trees",
]
