"""Descent in parameter space: an objective, a direction, a step rule and one loop."""

from ngdlib.descent import directions, steps
from ngdlib.descent._glm import GLMObjective, LogisticObjective
from ngdlib.descent._linalg import factorise, solve
from ngdlib.descent._loop import StopReason, Trace, descend, iterates
from ngdlib.descent._protocols import Objective

__all__ = [  # noqa: RUF022, as the API reference follows this order
    "descend",
    "Trace",
    "StopReason",
    "GLMObjective",
    "LogisticObjective",
    "Objective",
    "directions",
    "factorise",
    "iterates",
    "solve",
    "steps",
]
