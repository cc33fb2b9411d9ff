"""A theorem's proofs, and one line that says what they check and what they assume."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import sympy as sp

from ngdlib.proof._claims import Proof, chain
from ngdlib.proof._decide._facts import unknowns
from ngdlib.proof._decide._named import functions
from ngdlib.proof._hypotheses import NOTHING, Given


@dataclass(frozen=True, repr=False, eq=False)
class Theorem:
    """Displays the ``proofs`` of the theorem ``label``, then what was checked.

    ``also`` lists proofs that are not displayed. ``lemmas`` and ``assuming`` are what
    the prose must supply. ``reading`` maps a word or a formula of the theorem to the
    hypotheses and proofs that restate it, or to ``None`` if nothing checks it.
    """

    label: str
    proofs: Sequence[Proof]
    also: Sequence[Proof] = ()
    lemmas: Collection[str] = ()
    assuming: Given = NOTHING
    reading: Mapping[str, object] = field(default_factory=dict)

    def __repr__(self) -> str:
        proofs = *self.also, *self.proofs
        whole = sp.Tuple(*(proof._whole for proof in proofs))
        free = unknowns(whole) & whole.free_symbols
        sizes = {sp.latex(s) for s in free if s.is_integer and s.is_positive}
        sizes |= {f.label for f in functions(whole) if f.formula is None}
        scope = [f"any ${name}$" for name in sorted(sizes)]
        scope += sorted({f"size {M.rows} only" for M in whole.atoms(sp.MatrixBase)})
        lemmas = [*(name for p in proofs for name in p.lemmas), *self.lemmas]
        unstated = chain(0, given=self.assuming)._page().hypotheses()
        parts = {
            "Checked": scope or ["any values"],
            "Assumed": [*dict.fromkeys(lemmas), *(f"${h}$" for h in unstated)],
            "Restated": [text for text, to in self.reading.items() if to],
            "Not checked": [text for text, to in self.reading.items() if not to],
        }
        return " &emsp; ".join(f"{k}: {', '.join(v)}" for k, v in parts.items() if v)

    def _repr_markdown_(self) -> str:
        return "\n\n".join([*(p._page().markdown() for p in self.proofs), repr(self)])
