"""Chains of = and ≤, in which every link is checked as it is added."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

import sympy as sp

from ngdlib.proof._decide._algebra import unfold
from ngdlib.proof._decide._domain import (
    exact,
    require_allowed,
    require_defined,
    require_same_kind,
    require_unambiguous,
)
from ngdlib.proof._decide._facts import SIGNS, Bound, Fact, Point, renamed, theta
from ngdlib.proof._decide._links import OPS, Link, check, entries
from ngdlib.proof._decide._named import Named, substitute
from ngdlib.proof._errors import ProofError
from ngdlib.proof._hypotheses import NOTHING, Given, bind, on_both_sides
from ngdlib.proof._typeset._page import Page
from ngdlib.proof.notation import SHORTHAND

MONOTONE_SUMS, TAYLOR = "monotone sums", "Taylor’s theorem"
Results: TypeAlias = "Proof | Sequence[Proof]"
Gap: TypeAlias = sp.Expr | None


@dataclass(frozen=True, repr=False)
class Proof:
    """A checked chain. Begin one with ``chain``; each method returns a longer one.

    It runs from ``start``, under the hypotheses ``given``, and assumes the ``lemmas``.
    """

    start: sp.Expr
    given: Given = NOTHING
    lemmas: tuple[str, ...] = ()
    _links: tuple[Link, ...] = ()
    _names: Mapping[sp.Expr, str] = field(default_factory=dict)

    @property
    def end(self) -> sp.Expr:
        """The last expression reached, without its hypotheses. ``by`` keeps those."""
        return self._links[-1].expr if self._links else self.start

    @property
    def statement(self) -> sp.Rel:
        """How the chain's first expression compares with its last."""
        return sp.Rel(self.start, self.end, OPS[self._relation], evaluate=False)

    def equals(self, expr: sp.Expr, *, by: Results = ()) -> Self:
        """Continue with ``= expr``. For ``by``, see ``at_most``."""
        return self._link("=", expr, by)

    def at_most(self, expr: sp.Expr, *, by: Results = (), gap: Gap = None) -> Self:
        """Continue with ``≤ expr``.

        The link may use the result ``by``, or a list of results, and then takes on
        their hypotheses and lemmas. ``gap`` helps with a large polynomial: it is the
        difference of the two sides in a form that shows its sign, such as squares.
        """
        return self._link("≤", expr, by, gap)

    def below(self, expr: sp.Expr, *, by: Results = (), gap: Gap = None) -> Self:
        """Continue with ``< expr``. For ``by`` and ``gap``, see ``at_most``."""
        return self._link("<", expr, by, gap)

    def at_least(self, expr: sp.Expr, *, by: Results = (), gap: Gap = None) -> Self:
        """Continue with ``≥ expr``. For ``by`` and ``gap``, see ``at_most``."""
        return self._link("≥", expr, by, gap)

    def above(self, expr: sp.Expr, *, by: Results = (), gap: Gap = None) -> Self:
        """Continue with ``> expr``. For ``by`` and ``gap``, see ``at_most``."""
        return self._link(">", expr, by, gap)

    def assuming(self, given: Given) -> Self:
        """The same chain with the hypotheses ``given`` too, for the links to come."""
        return replace(self, given=self.given._with(given._relations, given.witness))

    def where(self, values: Mapping[Any, Any], *, given: Given = NOTHING) -> Self:
        """The special case with these ``values`` for symbols, vectors and functions.

        The key z[i] stands for every entry of z. A hypothesis that now follows from
        ``given``, or from nothing, is dropped, and one that cannot hold is refused.

        >>> a, b = sp.symbols("a b", real=True)
        >>> chain(a, given=Given(a > 1)).below(a**2).where({a: 2 + b**2})
        b**2 + 2 < (b**2 + 2)**2
        """
        values = {k: v if isinstance(k, type) else exact(v) for k, v in values.items()}
        for key, value in values.items():
            require_same_kind(key, value)
        # Taylor's point moves with everything else.
        case = replace(self, _links=(Link(self._relation, self.end),))._substituted(
            values | renamed(self._whole.atoms(Point), Point), given
        )
        case.given._require_defined()
        for key, value in values.items():
            if not isinstance(key, type):
                require_allowed(key, value, case.given._facts)
        require_unambiguous(case._whole)
        return case

    def writing(self, names: Mapping[sp.Expr, str]) -> Self:
        """Display subexpressions under the LaTeX ``names``, which a legend defines.

        A name is a new letter, such as Q(δ). Notation that the checker cannot write,
        such as δᵀFδ, is shown underlined. Arithmetic is refused: name its parts.
        """
        named = {exact(expr): name for expr, name in names.items()}
        proof = replace(self, _names={**self._names, **named})
        for name in proof._page().names.refused:
            raise ProofError(f"{name!r} would read as something else: use a new letter")
        return proof

    @property
    def _whole(self) -> sp.Tuple:
        exprs = (link.expr for link in self._links)
        return sp.Tuple(self.start, *exprs, *self.given._relations)

    @property
    def _relation(self) -> str:
        used = {link.relation for link in self._links}
        return next((relation for relation in "<>≤≥" if relation in used), "=")

    def _substituted(self, values: Mapping[Any, Any], given: Given) -> Self:
        relations = bind([on_both_sides(r, values) for r in self.given._relations])
        given = given._with(relations, self.given.witness)
        links = (Link(k.relation, substitute(k.expr, values)) for k in self._links)
        start = substitute(self.start, values)
        return replace(self, start=start, given=given, _links=tuple(links))

    def _as_facts(self) -> list[Fact]:
        """The statement, for every value of a symbol that no hypothesis restricts."""
        sides = zip(entries(self.start), entries(self.end), strict=True)
        facts = [Fact(a - b, SIGNS[OPS[self._relation]]) for a, b in sides]
        whole = sp.Tuple(self.start, self.end, *self.given._relations)
        if whole.has(Point):
            return facts
        slots = {a for e in whole.atoms(Named, sp.Indexed) for a in e.args}
        free = {s for s in slots & whole.free_symbols if type(s) is sp.Symbol}
        free -= sp.Tuple(*self.given._relations).free_symbols
        free -= {s for e in whole.atoms(sp.Sum) for s in e.limits[0][1:]}
        return facts + [fact.where(renamed(free, Bound)) for fact in facts if free]

    def _link(self, relation: str, expr: Any, by: Results, gap: Any = None) -> Self:
        expr, by = exact(expr), tuple(by) if isinstance(by, Sequence) else (by,)
        if not all(isinstance(result, Proof) for result in by):
            raise ProofError(f"by must be a Proof, or a list of them; got {by}")
        if all({relation, self._relation} & set(way) for way in ("≤<", "≥>")):
            raise ProofError("a chain cannot run both up and down")
        proof = self
        for result in by:
            proof = proof.assuming(result.given)
        ends = sp.Tuple(expr, self.start, self.end, *((p.start, p.end) for p in by))
        points = ends.atoms(Point)  # if there is just one, that is what theta means
        meant = {theta: points.pop()} if len(points) == 1 else {}
        if meant and proof._whole.has(theta):
            proof = proof._substituted(meant, NOTHING)
        gap = gap if gap is None else exact(gap).xreplace(meant)
        link = Link(relation, expr.xreplace(meant), by, gap)
        require_unambiguous(proof.end, expr, *proof.given._relations)
        results = tuple(fact.where(meant) for p in by for fact in p._as_facts())
        check(len(self._links) + 1, proof.end, link, proof.given._facts, results)

        lemmas = [*self.lemmas, *(lemma for result in by for lemma in result.lemmas)]
        lemmas += [TAYLOR] * ends.has(Point)
        if relation != "=" and unfold(proof.end - expr).has(sp.Sum):
            lemmas.append(MONOTONE_SUMS)
        links = (*proof._links, link)
        return replace(proof, lemmas=tuple(dict.fromkeys(lemmas)), _links=links)

    def _page(self) -> Page:
        return Page(self, SHORTHAND)

    def __repr__(self) -> str:
        return self._page().text()

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self._page().maths()}$"

    def _repr_markdown_(self) -> str:
        return self._page().markdown(self.lemmas)


def chain(start: sp.Expr, *, given: Given = NOTHING) -> Proof:
    """Begin a chain of = and ≤, or of = and ≥, at ``start``, assuming ``given``.

    >>> z = sp.Symbol("z", real=True)
    >>> chain(z * (1 - z)).equals(z - z**2).at_most(sp.Rational(1, 4))
    z*(1 - z) = -z**2 + z ≤ 1/4
    """
    if not isinstance(given, Given):
        raise ProofError(f"given must be Given(...); got {given!r}")
    expr = exact(start)
    require_unambiguous(expr, *given._relations)
    for entry in entries(expr):
        require_defined(entry, given._facts)
    return Proof(expr, given)


def identity(lhs: sp.Expr, rhs: sp.Expr, *, given: Given = NOTHING) -> Proof:
    """Prove that ``lhs`` and ``rhs`` are defined and equal, wherever ``given`` holds.

    >>> z = sp.Symbol("z", real=True)
    >>> identity(sp.sqrt(z**2), z)
    Traceback (most recent call last):
        ...
    ngdlib.proof.FalseClaim: could not prove step 1:
        Abs(z)
      = z
    False at z = -1: the left side is 1, and the right side is -1
    left over: -z + Abs(z)
    """
    return chain(lhs, given=given).equals(rhs)


def nonnegative(
    expr: sp.Expr, *, gap: sp.Expr | None = None, given: Given = NOTHING
) -> Proof:
    """Prove that ``expr`` ≥ 0 wherever ``given`` holds, by way of an equal ``gap``."""
    proof = chain(expr, given=given)
    return (proof if gap is None else proof.equals(gap)).at_least(0)
