"""What keeps a chapter right when a reader edits it. replay.py runs such edits."""

import ast
import builtins
import re
from collections import Counter
from html import unescape

import nbformat
import pytest

from tests.book import dataflow
from tests.book.replay import edits
from tests.paths import NOTEBOOKS
from tools.japanese import blocks, outputs
from tools.notebooks import checks

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
each_chapter = pytest.mark.parametrize(
    "path", [p for p in NOTEBOOKS if p.stem != "index"], ids=lambda path: path.stem
)


def code_cells(path):
    return [c for c in nbformat.read(path, as_version=4).cells if c.cell_type == "code"]


def parsed(path):
    return [ast.parse(cell.source) for cell in code_cells(path)]


def editions(path):
    japanese = {name: block.text for name, block in blocks.translations(path).items()}
    english = blocks.english(path)
    for cell in code_cells(path):
        english |= slider_captions(cell.id, cell.outputs)
    for name, shown in (outputs.stored(path) or {}).items():
        japanese |= slider_captions(name, shown)
    return english, japanese


def slider_captions(name, shown):
    html = "".join(output.get("data", {}).get("text/html", "") for output in shown)
    captions = re.findall("<figcaption.*?>(.+)</figcaption>", html)
    return {f"{name}:slider": unescape(caption) for caption in captions}


def is_check(node):
    return isinstance(node, ast.Expr) and ast.unparse(node).startswith("text_says(")


@each_notebook
def test_checks_end_their_cell_and_nothing_else_is_asserted(path):
    for cell, tree in zip(code_cells(path), parsed(path), strict=True):
        assert not re.search(r"(?m)^ *assert |AssertionError|np\.testing", cell.source)
        calls = checks(cell.source)
        ending = tree.body[len(tree.body) - len(calls) :]
        assert all(map(is_check, ending)), cell.id
        assert all(isinstance(call.args[1], ast.Lambda) for call in calls), cell.id


@each_notebook
def test_a_remark_would_be_folded_only_in_a_solution(path):
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.source.startswith("```{exercise}") or "\n```{exercise}" in cell.source:
            return
        if "hide-cell" in cell.metadata.get("tags", []):
            assert not checks(cell.source), cell.id


def as_read(text):
    return re.sub(r"\]\([^)\s]+\)|[\[$*`\s]", "", text).replace("−", "-").lower()


@each_notebook
def test_every_check_quotes_the_text_in_both_editions(path):
    for edition in editions(path):
        quotes = {name: text for name, text in edition.items() if ":says" in name}
        prose = [text for name, text in edition.items() if name not in quotes]
        paragraphs = [as_read(part) for text in prose for part in text.split("\n\n")]
        for name, quote in quotes.items():
            assert not re.search(r"[$\\\n]", quote), f"{name} is shown as plain text"
            pattern = ".*".join(map(re.escape, as_read(quote).split("…")))
            assert any(re.search(pattern, part) for part in paragraphs), (name, quote)


def bindings(cell):
    """What a cell binds, each with its origin. Identical imports have the same one."""
    for statement in cell.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                (name,) = dataflow.names(alias, "bind")
                yield name, (getattr(statement, "module", None), alias.name)
        else:
            yield from ((name, cell) for name in dataflow.names(statement, "bind"))


def bound_twice(cells):
    counts = Counter(name for name, _ in {b for cell in cells for b in bindings(cell)})
    return sorted(name for name in dataflow.shared(cells) if counts[name] > 1)


@each_notebook
def test_a_name_that_passes_between_cells_is_bound_in_one(path):
    assert bound_twice(parsed(path)) == []


@pytest.mark.parametrize(
    ("sources", "found"),
    [
        (["trace = 1", "print(trace)", "trace = 2"], ["trace"]),
        (["x = 1", "x = x + 1"], ["x"]),
        (["x = 1", "x += 1"], ["x"]),
        (["from a import entropy", "entropy = 1", "entropy()"], ["entropy"]),
        (["from a import f, g", "from a import f", "f()"], []),
        (["import a as f", "import a as f", "f()"], []),
        (["from a import f", "from b import f", "f()"], ["f"]),
        (["from a import f", "from a import g as f", "f()"], ["f"]),
        (["k = 1\ndef f(): return k", "for k in (): pass", "f()"], ["k"]),
        (["ax = 1\nax.plot()", "for ax in (): ax.plot()"], []),
        (["k = 1", "[k for k in ()]\ndef f(k): x = k", "x = k"], []),
    ],
)
def test_a_name_that_is_bound_twice_is_noticed(sources, found):
    assert bound_twice([ast.parse(source) for source in sources]) == found


def numbers(node):
    """The numbers typed in code or in its strings, less those of checks and layout."""
    if is_check(node):
        return
    match node:
        case ast.Constant(value=str(text)):
            found = re.findall(r"(?<![\w.^])\d[\d,]*\.?\d*(?!\w)", text)
            yield from (float(number.replace(",", "")) for number in found)
        case ast.Constant(value=int(number) | float(number)):
            yield number
        case ast.keyword(arg="figsize" | "xlim" | "ylim" | "linewidth" | "alpha"):
            pass
        case ast.keyword(arg="caption" | "markersize" | "fontsize"):
            pass
        case ast.FormattedValue(value=value):
            yield from numbers(value)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from numbers(child)


def repeated(cells):
    """The constants whose value is typed again in a cell that they affect."""
    settings = [s for cell in cells for s in dataflow.constants(cell).values()]
    for position, cell in enumerate(cells):
        for name, setting in dataflow.constants(cell).items():
            value = getattr(setting.value, "value", None)
            # Mathematics has its own halves and small whole numbers.
            if not isinstance(value, int | float) or value in (0.5, *range(5)):
                continue
            affected = [cells[k] for k in dataflow.downstream(cells, {position})]
            others = [s for c in affected for s in c.body if s not in settings]
            if "SEED" not in name and any(value in numbers(s) for s in others):
                yield name


@each_chapter
def test_a_constant_is_named_once(path):
    cells = parsed(path)
    uses = [use for cell in cells for use in dataflow.uses(cell)]
    settings = [name for cell in cells for name in dataflow.constants(cell)]
    assert settings
    for name in settings:
        assert uses.count(("bind", name)) == 1, name
        assert {("read", name), ("read later", name)} & set(uses), name
    assert list(repeated(cells)) == []


@pytest.mark.parametrize("line", ["f(ROUNDS, 2000)", "print(ROUNDS, 'after 2,000')"])
def test_a_constant_that_is_typed_again_is_noticed(line):
    assert list(repeated([ast.parse("ROUNDS = 2000"), ast.parse(line)])) == ["ROUNDS"]


@each_chapter
def test_a_chapter_suggests_edits_and_each_is_tried(path):
    tried = {line for edit in edits(path) if edit["then"] for line in edit["set"]}
    for edition in editions(path):
        text = "\n".join(edition.values())
        notes = re.findall(r"(?s)```\{admonition\}.*?\n:class: tip\n(.*?)\n```", text)
        assert 1 <= len(notes) <= 2
        for note in notes:
            suggested = re.findall(rf"`({dataflow.CONSTANT.pattern} = [^`]+)`", note)
            assert suggested
            assert set(suggested) <= tried


@each_chapter
def test_a_listing_can_be_pasted_and_then_takes_effect(path):
    cells = parsed(path)
    for position, cell in enumerate(code_cells(path)):
        shown = (o.get("data", {}).get("text/markdown", "") for o in cell.outputs)
        for code in re.findall(r"(?s)```python\n(.*?)```", "".join(shown)):
            listing, so_far = ast.parse(code), cells[: position + 1]
            known = set(dir(builtins)).union(
                *(dataflow.names(c, "bind") for c in so_far)
            )
            assert dataflow.inputs(listing) <= known, cell.id
            later = set().union(*map(dataflow.inputs, cells[position + 1 :]))
            assert dataflow.names(listing, "bind") & later, cell.id
