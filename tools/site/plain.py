"""Rewrite a page's MyST as plain Markdown, which any Jupyter can show."""

import re
from collections.abc import Callable
from itertools import count

import nbformat
from nbformat import NotebookNode

# From a link's target to the address that it gets, or None if it has none.
Address = Callable[[str], str | None]

_TITLES = {
    "en": {
        "prf:theorem": "Theorem",
        "prf:proof": "Proof",
        "exercise": "Exercise",
        "solution": "Solution",
        "note": "Note",
        "figure": "Figure",
    },
    "ja": {
        "prf:theorem": "定理",
        "prf:proof": "証明",
        "exercise": "演習",
        "solution": "解答",
        "note": "注",
        "figure": "図",
    },
}
_DIRECTIVE = re.compile(
    r"^```\{(?P<kind>\S+)\} *(?P<title>[^\n]*)\n(?::\w+:[^\n]*\n)*(?P<body>.*?)\n```$",
    re.MULTILINE | re.DOTALL,
)
_CODE_OR_MATHS = re.compile(
    r"```\w+\n.*?```|(?<!`)`[^`\n]+`|(?P<fence>\$\$?)(?P<maths>.+?)(?P=fence)",
    re.DOTALL,
)
_LABEL = re.compile(r"\s*\$\$ \(([\w-]+)\)")
_LINK = re.compile(r"\[([^\[\]]+)\]\((?!https?:)([\w./#-]+)\)")
_HTML_LINK = re.compile(r'<a href="([^"]+)" download>(.+?)</a>')


class Page:
    """Numbers one page's equations, exercises and figures as it converts them."""

    def __init__(self, text: str, language: str, address: Address) -> None:
        self.equations = _LABEL.findall(text)
        chapter = "".join(re.findall(r"\A# (\d+\.)", text))
        self.exercises = (f"{chapter}{k}" for k in count(1))
        self.figures = (f"{chapter}{k}" for k in count(1))
        self.titles, self.address = _TITLES[language], address

    def markdown(self, myst: str) -> str:
        text = _LABEL.sub(lambda m: rf" \tag{{{self._number(m[1])}}} $$", myst)
        text = re.sub(r"\{eq\}`(.+?)`", lambda m: f"({self._number(m[1])})", text)
        text = _CODE_OR_MATHS.sub(_on_one_line, text)
        text = _LINK.sub(self._link, _HTML_LINK.sub(r"[\2](\1)", text))
        return _DIRECTIVE.sub(self._directive, text)

    def caption(self, myst: str) -> str:
        return (
            f"**{self.titles['figure']} {next(self.figures)}.** {self.markdown(myst)}"
        )

    def _number(self, label: str) -> int:
        return self.equations.index(label) + 1

    def _link(self, link: re.Match[str]) -> str:
        address = self.address(link[2])
        return f"[{link[1]}]({address})" if address else link[1]

    def _directive(self, directive: re.Match[str]) -> str:
        kind, title, body = directive["kind"], directive["title"], directive["body"]
        if kind == "solution":
            summary = f"<summary><b>{self.titles[kind]}</b></summary>"
            return f"<details>\n{summary}\n\n{body.strip()}\n\n</details>"
        if kind != "admonition":
            number = f" {next(self.exercises)}" if kind == "exercise" else ""
            title = f"{self.titles[kind]}{number}. {title}".strip()
        text = f"**{title}**\n\n{body.strip()}"
        return text + " ∎" if kind == "prf:proof" else re.sub("(?m)^", "> ", text)


def _on_one_line(match: re.Match[str]) -> str:
    """Jupyter would take a quotation's > for part of a formula that spans lines."""
    if not match["fence"]:
        return match[0]
    return match["fence"] + " ".join(match["maths"].split()) + match["fence"]


def markdown(myst: str, language: str, address: Address) -> str:
    return Page(myst, language, address).markdown(myst)


def notebook(myst: NotebookNode, language: str, address: Address) -> NotebookNode:
    """The same code and outputs, with plain prose and a caption under each figure."""
    prose = [cell.source for cell in myst.cells if cell.cell_type == "markdown"]
    page, cells = Page("\n".join(prose), language, address), []
    for cell in myst.cells:
        if cell.cell_type == "markdown":
            cell = nbformat.from_dict(cell | {"source": page.markdown(cell.source)})
        cells.append(cell)
        if "mystnb" in cell.metadata:
            caption = page.caption(cell.metadata.mystnb.figure.caption)
            cells.append(
                nbformat.v4.new_markdown_cell(caption, id=f"{cell.id}-caption")
            )
        elif "plots.slider(" in cell.source:
            next(page.figures)  # the site numbers it, so the rest keep their numbers
    return nbformat.v4.new_notebook(cells=cells, metadata=myst.metadata)
