"""Cut a page's prose into blocks, and compare them with their translations."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import nbformat
from docutils.nodes import make_id
from myst_parser.mdit_to_docutils.base import default_slugify
from nbformat import NotebookNode

from tools.notebooks import BOOK, checks

_MARKER = re.compile(r"^<!-- block (\S+)(?: (\w+))? -->\n", re.MULTILINE)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
_JAPANESE = re.compile("[ぁ-ヿ一-鿿]")

# What a translation must keep, letter for letter.
_FIXED = {
    "displayed maths": r"\$\$.*?\$\$(?: \([\w-]+\))?",
    "directives": r"```\{solution\} \S+|```\{[\w:-]+\}|^Module `\S+`$",
    "labels": r"^ *:[\w-]+:[^\n]*",
    "references": r"\{[\w:]+\}`[^`]+`|\]\([^)\s]+\)",
    "headings": r"^#+ ",
    "decimals": r"(?<![\d.])\d+\.\d+",
}


class Translation(NamedTuple):
    text: str
    made_from: str | None  # the fingerprint of the English that was translated


def pages(book: Path = BOOK) -> list[Path]:
    return sorted(book.glob("*.ipynb")) + sorted(book.glob("appendix/*.md"))


def translation_file(page: Path) -> Path:
    book = page.parent if page.suffix == ".ipynb" else page.parents[1]
    return book / "ja" / f"{page.stem}.md"


def english(page: Path) -> dict[str, str]:
    """A notebook's prose by cell id, or a Markdown page's by heading."""
    if page.suffix == ".ipynb":
        cells = nbformat.read(page, as_version=4).cells
        return dict(block for cell in cells for block in _prose_of(cell))
    text = page.read_text(encoding="utf-8")
    sections = re.split(r"^(?=#+ )", text, flags=re.MULTILINE)[1:]
    return dict(zip(anchors(text), map(str.strip, sections), strict=True))


def _prose_of(cell: NotebookNode) -> Iterator[tuple[str, str]]:
    if cell.cell_type == "markdown":
        yield cell.id, cell.source
        return
    if "mystnb" in cell.metadata:
        yield f"{cell.id}:caption", cell.metadata.mystnb.figure.caption
        yield f"{cell.id}:alt", cell.metadata.mystnb.image.alt
    for count, check in enumerate(checks(cell.source), start=1):
        yield f"{cell.id}:says{count}", ast.literal_eval(check.args[0])


def anchors(text: str) -> list[str]:
    return [default_slugify(title) for title in HEADING.findall(text)]


def headings(page: Path) -> list[str]:
    return HEADING.findall("\n".join(english(page).values()))


def section_ids(page: Path) -> list[str]:
    """What follows the # in the address of each section of the English page."""
    return list(map(make_id, headings(page)))


def translations(page: Path) -> dict[str, Translation]:
    file = translation_file(page)
    parts = _MARKER.split(file.read_text(encoding="utf-8"))[1:] if file.exists() else []
    names, stamps, texts = parts[::3], parts[1::3], parts[2::3]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{file.name} has more than one block {twice[0]}")
    found = zip(names, texts, stamps, strict=True)
    return {name: Translation(text.strip(), stamp) for name, text, stamp in found}


def fingerprint(text: str) -> str:
    """Changes with the words, but not with where the lines break."""
    return sha256(" ".join(text.split()).encode()).hexdigest()[:8]


def problems(page: Path) -> Iterator[tuple[str, str]]:
    """Yield each block that needs work, with the reason."""
    source, translated = english(page), translations(page)
    for name in sorted(translated.keys() - source.keys()):
        yield name, "is no longer in the English"
    for name, text in source.items():
        if name not in translated or not _JAPANESE.search(translated[name].text):
            yield name, "has no translation"
            continue
        if translated[name].made_from != fingerprint(text):
            yield name, "has changed since it was translated"
        for kind, pattern in _FIXED.items():
            if unshared := _found(pattern, text) ^ _found(
                pattern, translated[name].text
            ):
                yield name, f"differs in its {kind}: {min(unshared)}"


def _found(pattern: str, text: str) -> set[str]:
    matches = re.findall(pattern, text, re.DOTALL | re.MULTILINE)
    counts = Counter(" ".join(match.split()) for match in matches)
    # Prose may repeat a number more or less often, but nothing else.
    return {m if m[0].isdigit() else f"{m} (×{count})" for m, count in counts.items()}


def accept(page: Path, names: list[str]) -> None:
    """Record that these blocks translate the English as it now stands."""
    source, file = english(page), translation_file(page)
    if unknown := set(names) - (source.keys() & translations(page).keys()):
        raise ValueError(
            f"{min(unknown)} is not a block of both {page.name} and {file.name}"
        )

    def stamp(marker: re.Match[str]) -> str:
        name = marker[1]
        current = name in names
        return (
            f"<!-- block {name} {fingerprint(source[name])} -->\n"
            if current
            else marker[0]
        )

    text = _MARKER.sub(stamp, file.read_text(encoding="utf-8"))
    file.write_text(text, encoding="utf-8", newline="\n")
