"""Index the prose of each section, for book/_static/search-book.js to search.

Sphinx's own index holds words. It cannot find a part of a Japanese compound, knows
only the page, and takes its excerpts from raw TeX and code.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

from tools.notebooks import BOOK

_NOT_PROSE = (
    ".headerlink, .viewcode-link, .toctree-wrapper, summary, pre, style, div.math, "
    ".cell_output :is(.output, details), "
    ".checked-proof, .cell_output > p:has(+ .checked-proof), .cell_output > .math ~ p, "
    ".caption-number, dt.sig > :not(.sig-name)"
)
_PARTS = "section:has(> :is(h1, h2, h3, h4)), dl.py:has(> dt[id])"
_BLOCKS = "p, li, dt, dd, td, th, figcaption"
FORMULA = "\ue000"  # a private character, which stands in the text for each formula


def entries(html: str, address: str) -> list[dict[str, Any]]:
    """One for each section of a page, and for each name in the API reference."""
    (article,) = BeautifulSoup(html, "html.parser").select("article.bd-article")
    for unwanted in article.select(_NOT_PROSE):
        unwanted.extract()
    for block in article.select(_BLOCKS):
        block.append(" ")

    found = []
    # Backwards, so that a section has lost its subsections by the time it is read.
    for part in reversed(article.select(_PARTS)):
        heading = part.extract().select("h1, h2, h3, h4, dt")[0].extract()
        anchor = part.get("id") or heading["id"]
        if part.name == "dl":
            heading.string = str(anchor)
        place = {"address": address, "anchor": anchor}
        prose = {"title": _prose(heading), "body": _prose(part)}
        bold = [term.get_text() for term in part.select("p strong")]
        found.append(place | prose | {"bold": bold})
    return [entry | {"page": found[-1]["title"]} for entry in reversed(found)]


def _prose(tag: Tag) -> dict[str, Any]:
    formulas = []
    for formula in tag.select("span.math, code:-soup-contains('*')"):
        text = formula.get_text()  # TeX is between \( and \)
        formulas.append(
            {"code": text} if formula.name == "code" else {"tex": text[2:-2]}
        )
        formula.string = FORMULA
    return {"text": re.sub(r"\s+", " ", tag.get_text()).strip(), "formulas": formulas}


def synonyms() -> list[list[str]]:
    """The terms in each row of the glossary."""
    glossary = (BOOK / "ja/glossary.md").read_text(encoding="utf-8")
    without_notes = re.sub(r"\(.*?\)", "", glossary)
    _, *rows = re.findall(r"^\| .*", without_notes, re.MULTILINE)
    return [re.findall(r"[^|,、 ](?:[^|,、]*[^|,、 ])?", row) for row in rows]


def write_index(app: Sphinx, error: Exception | None) -> None:
    if error:
        return
    site, index = Path(app.outdir), []
    for page in app.env.collect_relations():  # in reading order
        html = (site / f"{page}.html").read_text(encoding="utf-8")
        index += entries(html, f"{page}.html")
    # Scripts and not JSON, because a page opened from disk may fetch nothing.
    scripts = {
        "_static/sections.js": _constant("SECTIONS", index),
        "searchindex.js": _constant("GLOSSARY", synonyms()),
        "_static/language_data.js": SearchEnglish.js_stemmer_code,
    }  # the theme asks for the last two by these names
    for name, script in scripts.items():
        (site / name).write_text(script, encoding="utf-8")


def _constant(name: str, value: object) -> str:
    return f"const {name} = {json.dumps(value, ensure_ascii=False)};"


def search_page(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    yield "search", {}, "search.html"


def add_scripts(app: Sphinx, page: str, *_: Any) -> None:
    if page == "search":
        scripts = ["sections.js", "search-words.js", "search-book.js"]
        scripts.append(app.config.mathjax_path)
    else:
        scripts = ["search-marks.js"]
    for script in scripts:
        app.add_js_file(script, loading_method="defer")


def connect(app: Sphinx) -> None:
    app.connect("builder-inited", lambda app: setattr(app.builder, "search", False))
    app.connect("html-collect-pages", search_page)
    app.connect("html-page-context", add_scripts)
    app.connect("build-finished", write_index)
