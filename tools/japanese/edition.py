"""Assemble the Japanese book, and join its site to the English one."""

import ast
import json
import posixpath
import re
import shutil
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode

from tools.japanese import labels, outputs, proofs
from tools.japanese.blocks import anchors, english, pages, section_ids, translations
from tools.notebooks import BOOK, checks

ROOT = BOOK.parent
_PRINTED = re.compile(r'<div class="output stream.*?</pre>', re.DOTALL)
_WIDE_LETTERS = re.compile("[\u3000-\u9fff\uff01-\uff60]+")


def write_pages(folder: Path, *, overwrite: bool) -> None:
    """Write every page in Japanese. A block with no translation stays English."""
    prose = {page: _prose(page) for page in pages()}
    # Links are written with the English headings' anchors, in both editions.
    renamed = {
        (page.name, old): new
        for page, blocks in prose.items()
        for name, text in english(page).items()
        for old, new in zip(anchors(text), anchors(blocks[name]), strict=False)
    }

    def relink(page: Path, link: re.Match[str]) -> str:
        path, anchor = link[1], link[2]
        name = posixpath.basename(path) or page.name
        return f"]({path}#{renamed.get((name, anchor), anchor)})"

    for page, blocks in prose.items():
        target = folder / page.relative_to(BOOK)
        if overwrite or not target.exists():
            linked = {
                k: re.sub(r"\]\(([^)#]*)#([^)]+)\)", partial(relink, page), v)
                for k, v in blocks.items()
            }
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(
                _page(page, linked) + "\n", encoding="utf-8", newline="\n"
            )


def _prose(page: Path) -> dict[str, str]:
    done = translations(page)
    return {k: done[k].text if k in done else text for k, text in english(page).items()}


def _page(page: Path, prose: dict[str, str]) -> str:
    if page.suffix == ".md":
        return "\n\n".join(prose.values())
    notebook, japanese = nbformat.read(page, as_version=4), outputs.stored(page)
    pairs = labels.pairs(page)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = prose[cell.id]
            continue
        cell.source = _quoting_japanese(cell, prose)
        if japanese is not None:  # else the English code stays with its own outputs
            cell.source = labels.translate(cell.source, pairs)
            cell.outputs = japanese.get(cell.id, cell.outputs)
        if "mystnb" in cell.metadata:
            cell.metadata.mystnb.figure.caption = prose[f"{cell.id}:caption"]
            cell.metadata.mystnb.image.alt = prose[f"{cell.id}:alt"]
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if "text/markdown" in data:
                data["text/markdown"] = proofs.translate(data["text/markdown"])
    return str(nbformat.writes(notebook))


def _quoting_japanese(cell: NotebookNode, prose: dict[str, str]) -> str:
    """The cell's code, in which each check quotes the Japanese sentence."""
    code: str = cell.source
    for count, check in enumerate(checks(cell.source), start=1):
        call = ast.get_source_segment(cell.source, check) or ""
        quoted = ast.get_source_segment(cell.source, check.args[0]) or ""
        sentence = json.dumps(prose[f"{cell.id}:says{count}"], ensure_ascii=False)
        code = code.replace(call, call.replace(quoted, sentence, 1), 1)
    return code


def write_project(folder: Path) -> None:
    """Write a whole Jupyter Book, ready to build."""
    shutil.rmtree(folder / "book", ignore_errors=True)
    write_pages(folder / "book", overwrite=True)
    shutil.copytree(BOOK / "_static", folder / "book/_static")

    settings, toc = _read(BOOK / "ja/edition.yml"), _read(ROOT / "_toc.yml")
    for part in toc["parts"]:
        part["caption"] = settings["parts"][part["caption"]]
    config = _overlay(_read(ROOT / "_config.yml"), settings["config"])
    config["sphinx"]["local_extensions"] = {"tools.site": str(ROOT)}
    config["sphinx"]["config"]["english_anchors"] = {
        page.stem: section_ids(page) for page in pages()
    }
    for name, content in [("_config.yml", config), ("_toc.yml", toc)]:
        (folder / name).write_text(yaml.safe_dump(content, sort_keys=False), "utf-8")


def _read(path: Path) -> Any:
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def _overlay(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {
        key: _overlay(base.get(key), value) for key, value in changes.items()
    }


def join_sites(site: Path, japanese: Path) -> None:
    """Put the Japanese site under ja/, and link every page to its twin."""
    shutil.rmtree(site / "ja", ignore_errors=True)
    shutil.copytree(japanese, site / "ja")
    phrases = _read(BOOK / "ja/edition.yml")["phrases"]
    for script in (site / "ja/_static").glob("*.js"):
        _reword(script, phrases)
    for page in japanese.rglob("*.html"):
        name = page.relative_to(japanese).as_posix()
        _reword(site / "ja" / name, phrases)
        _add_link(site, name, f"ja/{name}", "ja", "日本語")
        _add_link(site, f"ja/{name}", name, "en", "English")


def _reword(path: Path, phrases: dict[str, str]) -> None:
    text = path.read_text(encoding="utf-8")
    for phrase, japanese in phrases.items():
        text = text.replace(phrase, japanese)
    # The style gives these two columns each, so that printed tables line up.
    wide = partial(_WIDE_LETTERS.sub, r'<span class="wide">\g<0></span>')
    text = _PRINTED.sub(lambda printed: wide(printed[0]), text)
    path.write_text(text, encoding="utf-8")


def _add_link(site: Path, name: str, twin: str, language: str, text: str) -> None:
    address = posixpath.relpath(twin, posixpath.dirname(name) or ".")
    attributes = f'href="{address}" hreflang="{language}" lang="{language}"'
    link = f'<a class="twin" {attributes}>{text}</a>'
    buttons = '<div class="article-header-buttons">'
    html = (site / name).read_text(encoding="utf-8")
    if link not in html:
        (site / name).write_text(
            html.replace(buttons, buttons + link), encoding="utf-8"
        )
