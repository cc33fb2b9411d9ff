"""How far to move. A step rule is any function of ``(loss_after, v)`` that returns the
multiple C of the trees' output v to add to z, or 0 to give up. ``loss_after(C)`` is
L(z + Cv).
"""

from collections.abc import Callable

from ngdlib._checks import Array, require_positive

__all__ = ["StepRule", "constant", "halving"]

StepRule = Callable[[Callable[[float], float], Array], float]


def constant(step: float) -> StepRule:
    """The same step, even if the loss rises. A number given to ``boost`` means this."""
    require_positive("step", step)
    return lambda loss_after, v: step


def halving(step: float) -> StepRule:
    """The first of step, step/2, step/4, … that lowers the loss.

    >>> halving(8.0)(lambda C: (C - 1) ** 2, [1.0])
    1.0
    """
    require_positive("step", step)

    def rule(loss_after: Callable[[float], float], v: Array) -> float:
        C, before = step, loss_after(0.0)
        while (after := loss_after(C)) > before:
            C /= 2
        # Equal losses mean a move lost in rounding, or a jump to the far slope.
        if after == before:
            C /= 2
            after = loss_after(C)
        return C if after < before else 0.0

    return rule
