"""Store what a chapter shows when it runs with Japanese labels."""

import json
import re
from html import unescape
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from tools.japanese.blocks import fingerprint
from tools.japanese.labels import labelled
from tools.notebooks import execute


def file(page: Path) -> Path:
    return page.parent / "ja/outputs" / f"{page.stem}.json"


def _made_from(page: Path) -> str:
    """Changes with the code, the labels or the English outputs."""
    cells = [cell for cell in labelled(page).cells if cell.cell_type == "code"]
    return fingerprint(json.dumps([[c.id, c.source, c.outputs] for c in cells]))


def refresh(page: Path) -> None:
    """Run the chapter, and store the outputs that differ from the English ones."""
    notebook = labelled(page)
    english = {cell.id: cell.get("outputs") for cell in notebook.cells}
    execute(notebook, page.parent, "--InlineBackend.figure_formats={'png', 'svg'}")
    changed = {}
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        for data in (output.get("data", {}) for output in cell.outputs):
            # A test cannot read a picture, but an SVG repeats each label in a comment.
            if svg := data.pop("image/svg+xml", None):
                words = dict.fromkeys(re.findall("<!-- (.*?) -->", svg))
                data["text/plain"] = unescape(" | ".join(words))
        if cell.outputs != english[cell.id]:
            changed[cell.id] = cell.outputs
    record = {"made_from": _made_from(page), "cells": changed}
    text = json.dumps(record, ensure_ascii=False, indent=1, sort_keys=True)
    file(page).parent.mkdir(exist_ok=True)
    file(page).write_text(f"{text}\n", encoding="utf-8", newline="\n")


def stored(page: Path) -> dict[str, list[NotebookNode]] | None:
    """The Japanese outputs by cell id, or None if they are missing or out of date."""
    if not file(page).exists():
        return None
    record = nbformat.from_dict(json.loads(file(page).read_text(encoding="utf-8")))
    return record.cells if record.made_from == _made_from(page) else None
