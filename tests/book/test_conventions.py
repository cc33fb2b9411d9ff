"""The rules of docs/writing-a-chapter.md that a program can check."""

import ast
import re
from base64 import b64decode
from itertools import pairwise

import nbformat
import pytest
from scipy.stats import norm

from tests.book.replay import edits
from tests.book.slices import needed
from tests.paths import NOTEBOOKS, ROOT
from tools.notebooks import FOLDS, checks, tidy


@pytest.fixture(params=NOTEBOOKS, ids=lambda path: path.stem)
def cells(request):
    return nbformat.read(request.param, as_version=4).cells


def code(cells):
    return [cell for cell in cells if cell.cell_type == "code"]


def text_outputs(cells):
    for output in (output for cell in code(cells) for output in cell.outputs):
        yield output.get("text", "")
        yield output.get("data", {}).get("text/plain", "")
        html = output.get("data", {}).get("text/html", "")
        yield from re.findall(r'data-note="([^"]*)"', html)


def unquoted(cell, instead=""):
    """The cell's code, less the sentences that its checks quote from the prose."""
    source = cell.source
    for check in checks(cell.source):
        quoted = ast.get_source_segment(cell.source, check.args[0])
        source = source.replace(quoted, instead)
    return source


def test_every_cell_ran_in_order_and_is_compared(cells):
    for count, cell in enumerate(code(cells), start=1):
        assert cell.execution_count == count
        assert set(cell.metadata.get("tags", [])) <= set(FOLDS)
        assert not re.search("nbval|pytest_validate", cell.source, re.IGNORECASE)
        assert all(output.get("name") != "stderr" for output in cell.outputs)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_as_a_refresh_would_leave_it(path):
    notebook = nbformat.read(path, as_version=4)
    tidy(notebook)
    assert path.read_bytes().decode() == nbformat.writes(notebook) + "\n"


def test_outputs_hold_no_paths_or_addresses(cells):
    for text in text_outputs(cells):
        rest = re.sub(r"(?m)^# From ngdlib/.*", "", text)  # a listing names its file
        assert not re.search(r"\.py\b|site-packages|ipykernel|0x[0-9a-f]{6}", rest)


def test_no_displayed_proof_is_a_wall(cells):
    for output in (output for cell in code(cells) for output in cell.outputs):
        assert len(output.get("data", {}).get("text/latex", "")) < 900


def test_every_figure_has_words_and_a_check(cells):
    for cell in code(cells):
        if any("image/png" in output.get("data", {}) for output in cell.outputs):
            assert cell.metadata.mystnb.figure.caption
            assert cell.metadata.mystnb.image.alt
            displayed = [output for output in cell.outputs if "data" in output]
            assert len(displayed) == 1, "the site would caption each of these"
            assert checks(cell.source)
        if "plots.slider(" in cell.source:
            assert "caption=" in cell.source
            assert checks(cell.source)


def test_an_exported_figure_is_current(cells):
    for cell in (cell for cell in cells if "export" in cell.metadata):
        image = b64decode(cell.outputs[0].data["image/png"])
        assert (ROOT / "book" / cell.metadata.export).read_bytes() == image


def decimals(text):
    text = re.sub(r"\]\(\S+\)|version \S+", "", text)  # not addresses or versions
    return {float(x) for x in re.findall(r"(?<![\w.])\d+\.\d+(?!\.?\d)", text)}


def backing(cell):
    """The decimals that a cell prints, or that go into what it prints or checks."""
    statements = ast.parse(re.sub(r"(?m)^%.*", "", unquoted(cell, "None"))).body
    checked = map(ast.unparse, needed(statements, {"text_says", "print"}))
    return decimals("\n".join([*text_outputs([cell]), *checked]))


def unbacked(cells, tried=""):
    """The decimals of the prose that no paragraph has near an output or a check.

    Near is within three code cells. A constant's value, or a tested edit, is a setting.
    """
    sources = "\n".join(cell.source for cell in code(cells))
    settings = re.findall(r"(?m)^[A-Z][A-Z_, ]{2,} = [^#\n]*", sources)
    said, backed = set(), decimals("\n".join(settings)) | {round(norm.ppf(0.975), 2)}
    for at, cell in enumerate(cells):
        if cell.cell_type == "markdown":
            near = [*map(backing, code(cells[:at])[-3:] + code(cells[at:])[:3])]
            near += [decimals(tried)] if "} Try it" in cell.source else []
            said |= decimals(cell.source)
            backed |= decimals(cell.source) & set().union(*near)
    return said - backed


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_decimal_in_the_prose_is_backed_by_a_nearby_output_or_check(path):
    assert unbacked(nbformat.read(path, as_version=4).cells, str(edits(path))) == set()


@pytest.mark.parametrize(
    ("source", "cells_between", "backed"),
    [
        ("text_says('It is', lambda: round(x, 2) == 0.25)", 2, True),
        ("limit = 0.25\ntext_says('It is', lambda: x < limit)", 0, True),
        ("text_says('It is', lambda: round(x, 2) == 0.25)", 3, False),
        ("text_says('It is 0.25', lambda: x > 0)", 0, False),
        ("plt.plot(x, alpha=0.25)\ntext_says('It is', lambda: x > 0)", 0, False),
        ("x = 1  # 0.25", 0, False),
    ],
)
def test_a_stray_or_distant_literal_backs_nothing(source, cells_between, backed):
    sources = ["pass"] * cells_between + [source]
    cells = [nbformat.v4.new_markdown_cell("It is 0.25.")]
    assert (not unbacked([*cells, *map(nbformat.v4.new_code_cell, sources)])) == backed


def test_an_equation_is_cited_only_in_its_own_notebook(cells):
    sources = "\n".join(cell.source for cell in cells)
    cited = set(re.findall(r"\{eq\}`(.+?)`", sources))
    assert cited <= set(re.findall(r"\$\$ \((.+)\)", sources))


def test_every_solution_is_folded(cells):
    sources = "\n".join(cell.source for cell in cells)
    exercises = re.findall(r"\{exercise\}.*\n:label: (\S+)", sources)
    assert exercises == re.findall(r"\{solution\} (\S+)\n:class: dropdown", sources)
    for before, cell in pairwise(cells):
        if "{solution}" in before.source and cell.cell_type == "code":
            assert cell.metadata.tags == ["hide-cell"]
            assert cell.metadata.jupyter == FOLDS["hide-cell"]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_the_appendix_lists_each_use_of_a_lemma(path):
    appendix = (ROOT / "book/appendix/lemmas.md").read_text(encoding="utf-8")
    sections = {part.split("\n")[0].lower(): part for part in appendix.split("### ")}
    notebook = path.read_text(encoding="utf-8")
    anchors = {re.sub(r"[^\w ]", "", name).replace(" ", "-"): name for name in sections}

    used = {anchors[link] for link in re.findall(r"lemmas\.md#([\w-]+)", notebook)}
    under_proofs = re.findall(r'(?:"Lemmas|Assumed): ([^\\"$&]+)', notebook)
    used |= {n.lower() for line in under_proofs for n in line.strip(", ").split(", ")}
    cells = nbformat.read(path, as_version=4).cells
    sources = "\n".join(cell.source for cell in code(cells))
    calls = r"\b(?:sp\.|sympy\.)(simplify|integrate|limit|solve|stats)\b"
    used |= {f"`sympy.{name}`" for name in re.findall(calls, sources)}
    assert [name for name in used if path.name not in sections[name]] == []
