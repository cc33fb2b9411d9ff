"""Translate the strings in a chapter's code, which label its figures and results."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

STYLE = "plots.use_style()"
# The Japanese font comes first, as a label with mathematics in it tries no second one.
FONT = """
import matplotlib
import matplotlib_fontja
matplotlib.rc("font", family=["IPAexGothic", "DejaVu Sans"])"""


def file(page: Path) -> Path:
    return page.parent / "ja/labels" / f"{page.stem}.txt"


def _lines(page: Path) -> list[str]:
    text = file(page).read_text(encoding="utf-8") if file(page).exists() else ""
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def pairs(page: Path) -> dict[str, str]:
    """Each piece of English code, and the code that takes its place."""
    found: dict[str, str] = {}
    for line in (line for line in _lines(page) if not line.startswith("keep:")):
        english, _, japanese = line.partition(" => ")
        english = " ".join(english.split())
        if not (english and japanese) or english in found:
            raise ValueError(
                f"{file(page).name} needs one line of ENGLISH => JAPANESE for {english}"
            )
        found[english] = japanese.strip()
    return found


def kept(page: Path) -> set[str]:
    """The words, and the ids of whole cells, that are meant to stay English."""
    lines = (line for line in _lines(page) if line.startswith("keep:"))
    return {word for line in lines for word in line.split()[1:]}


def pattern(english: str) -> str:
    """Matches the code however it is broken into lines."""
    return r"\s+".join(map(re.escape, english.split()))


def translate(code: str, pairs: dict[str, str]) -> str:
    longest_first = "|".join(map(pattern, sorted(pairs, key=len, reverse=True)))
    if pairs:
        code = re.sub(longest_first, lambda old: pairs[" ".join(old[0].split())], code)
    return code.replace(STYLE, STYLE + FONT)


def labelled(page: Path) -> NotebookNode:
    """The English notebook with Japanese strings, ready to run."""
    notebook, japanese = nbformat.read(page, as_version=4), pairs(page)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source = translate(cell.source, japanese)
    return notebook
