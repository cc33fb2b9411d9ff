"""Chapters 8 to 11 type their tables of numbers, so a cell must show each row."""

import re

import nbformat
import pytest

from tests.paths import NOTEBOOKS
from tools.japanese import blocks

NUMBER = r"-?\d+\.?\d*"
CHAPTERS = [path for path in NOTEBOOKS if path.name[:2] in ("08", "09", "10", "11")]


def typed_rows(prose):
    """The numbers in each row of each table, without its words and formulas."""
    for line in re.findall(r"^\|.*", "\n".join(prose), re.MULTILINE):
        cells = [cell.strip(" *") for cell in line.replace("−", "-").split("|")]
        if row := [float(cell) for cell in cells if re.fullmatch(NUMBER, cell)]:
            yield row


def printed_rows(path):
    for cell in nbformat.read(path, as_version=4).cells:
        for output in cell.get("outputs", []):
            text = output.get("text") or output.data.get("text/plain", "")
            for line in re.sub(r"x ≤ \d", "", text).splitlines():  # not a split's name
                yield [float(number) for number in re.findall(NUMBER, line)]


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_every_row_of_a_table_is_computed_and_the_editions_agree(path):
    typed, printed = (
        list(typed_rows(blocks.english(path).values())),
        [*printed_rows(path)],
    )
    assert typed
    assert [row for row in typed if row not in printed] == []
    japanese = (block.text for block in blocks.translations(path).values())
    assert list(typed_rows(japanese)) == typed
