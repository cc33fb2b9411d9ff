"""Give each run of folded cells one mark, which says what it holds.

A solution's cells go inside its box, and code that is pure plumbing is left out.
"""

import ast
import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform

_LABELS = {
    "figure": {"en": "The figure’s code", "ja": "図のコード"},
    "proof": {"en": "The proof’s code", "ja": "証明のコード"},
    "steps": {"en": "The checked steps", "ja": "検証した式変形"},
    "result": {"en": "The result’s code", "ja": "結果のコード"},
    "check": {"en": "A check of the text", "ja": "本文の確認"},
    "working": {"en": "The working", "ja": "途中の計算"},
    "solution": {"en": "The solution’s code", "ja": "解答のコード"},
    "setup": {"en": "Supporting code", "ja": "準備のコード"},
}
_PLUMBING = re.compile(
    r"(import|from) |(plots\.use_style|matplotlib\.rc|np\.set_printoptions)\("
    r"|(threadpool_limits|source_of)\(|[\w, ]+ = \(?(plots\.)?COLORS\b"
)


def is_plumbing(code: str) -> bool:
    """Whether the code only imports, sets colours and styles, or asks for a listing."""
    return all(_PLUMBING.match(ast.unparse(line)) for line in ast.parse(code).body)


def _is_folded(node: nodes.Node | None) -> bool:
    return isinstance(node, nodes.container) and "hide_mode" in node


def _is_solution(node: nodes.Node | None) -> bool:
    return isinstance(node, nodes.Element) and "solution" in node["classes"]


def _previous(cell: nodes.Element) -> Any:
    place = cell.parent.index(cell)
    return cell.parent[place - 1] if place else None


def _kind(cell: Any) -> str:
    code, *output = cell.children
    if _is_solution(cell.parent.parent):
        return "solution"
    if not output:
        checks = "text_says(" in code.astext() and "import " not in code.astext()
        return "check" if checks else "setup"
    if cell["hide_mode"] == "all":
        return "working"
    if cell.next_node(nodes.image) or "ngd-slider" in output[0].astext():
        return "figure"
    return "proof" if r"\begin{aligned}" in output[0].astext() else "result"


class FoldCells(SphinxPostTransform):
    default_priority = 198  # just before MyST-NB would fold them

    def run(self, **_: Any) -> None:
        runs: list[list[Any]] = []
        cells: list[Any] = list(self.document.findall(_is_folded))
        for cell in cells:
            if is_plumbing(cell.children[0].astext()):
                del cell[0], cell["hide_mode"]
                if not cell.children:
                    cell.parent.remove(cell)
                continue
            if _is_solution(solution := _previous(cell)):
                cell.parent.remove(cell)
                solution[-1].append(cell)
            if runs and _previous(cell) is runs[-1][-1]:
                runs[-1].append(cell)
            else:
                runs.append([cell])
        for run in runs:
            self.merge(run)

    def merge(self, run: list[Any]) -> None:
        """Leave one cell: a fold, and then the outputs that are meant to be seen."""
        first, kinds = run[0], [_kind(cell) for cell in run]
        hidden, shown = [], []
        for cell in run:
            cut = len(cell) if cell.attributes.pop("hide_mode") == "all" else 1
            hidden += cell[:cut]
            shown += cell[cut:]
        for cell in run[1:]:
            first.update_basic_atts(cell)
            cell.parent.remove(cell)
        first[:] = shown
        code = self.fold("fold", kinds, hidden)
        if steps := first.next_node(_is_checked_proof):
            place = steps.parent.index(steps)
            whole = self.fold("checked-proof", ["steps"], [*steps.children, *code])
            steps.parent[place : place + 1] = whole
        else:
            first[:0] = code

    def fold(self, name: str, kinds: list[str], content: list[Any]) -> list[Any]:
        labels = (_LABELS[kind][self.config.language] for kind in dict.fromkeys(kinds))
        opening = f'<details class="{name}"><summary>{" · ".join(labels)}</summary>'
        return [_html(opening), *content, _html("</details>")]


def _is_checked_proof(node: nodes.Node) -> bool:
    return isinstance(node, nodes.container) and "checked-proof" in node["classes"]


def _html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


def connect(app: Sphinx) -> None:
    app.add_post_transform(FoldCells)
