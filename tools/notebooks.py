"""Run the book's notebooks, and store them in one form, whoever saves them."""

import ast
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from ngdlib.book import REMARKS

BOOK = Path(__file__).resolve().parents[1] / "book"

# Nothing here names a version, so that saving on another Python changes nothing.
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}

# The site folds a cell by its tag. JupyterLab needs to be told separately.
FOLDS = {
    "hide-input": {"source_hidden": True},
    "hide-cell": {"source_hidden": True, "outputs_hidden": True},
}

_LEFT_BY_JUPYTERLAB = (
    "jupyter",
    "collapsed",
    "scrolled",
    "execution",
    "user_expressions",
)


def tidy(notebook: dict[str, Any]) -> None:
    """Drop what records a machine or a sitting, and fold the tagged cells."""
    notebook["metadata"].update(nbformat.from_dict(METADATA))
    for cell in notebook["cells"]:
        metadata = cell["metadata"]
        for key in _LEFT_BY_JUPYTERLAB:
            metadata.pop(key, None)
        for tag in metadata.get("tags", []):
            if tag in FOLDS:
                metadata["jupyter"] = FOLDS[tag]


def checks(code: str) -> list[ast.Call]:
    """A cell's calls of ``text_says``, in order."""
    calls = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)]
    found = [call for call in calls if ast.unparse(call.func) == "text_says"]
    return sorted(found, key=lambda call: call.lineno)


def remarks(outputs: Iterable[NotebookNode]) -> list[str]:
    """The lines of output which say that a sentence of the text does not hold."""
    openings = [remark.partition("{}")[0] for remark in REMARKS.values()]
    lines = "".join(output.get("text", "") for output in outputs).splitlines()
    return [line for line in lines if any(opening in line for opening in openings)]


def execute(notebook: NotebookNode, folder: Path, *kernel_options: str) -> None:
    """Run every cell in ``folder``, and raise if a cell or a check fails."""
    NotebookClient(
        notebook,
        kernel_name="python3",
        extra_arguments=list(kernel_options),
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": folder}},
    ).execute()
    if failed := remarks(o for cell in notebook.cells for o in cell.get("outputs", [])):
        raise ValueError("\n".join(failed))


def write(notebook: NotebookNode, path: Path) -> None:
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def before_saving(model: dict[str, Any], path: str, **_: Any) -> None:
    """JupyterLab's hook. It leaves a reader's notebooks outside book/ alone."""
    if model["type"] == "notebook" and path.strip("/").startswith("book/"):
        tidy(model["content"])
