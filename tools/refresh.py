"""Re-execute notebooks in both editions: those named, or else every one in book/."""

import sys
from base64 import b64decode
from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError

from tools.japanese import labels, outputs
from tools.notebooks import BOOK, execute, tidy, write


def refresh(path: Path) -> None:
    """Run one notebook, and overwrite it only if every cell and check succeeds."""
    notebook = nbformat.read(path, as_version=4)
    execute(notebook, path.parent)
    tidy(notebook)
    for cell in notebook.cells:
        if "export" in cell.metadata:  # a figure that the README shows
            image = b64decode(cell.outputs[0].data["image/png"])
            (path.parent / cell.metadata.export).write_bytes(image)
    write(notebook, path)


def main(names: list[str]) -> None:
    for path in map(Path, names) if names else sorted(BOOK.glob("*.ipynb")):
        print(f"Running {path.name}", flush=True)
        target = path
        try:
            refresh(path)
            if labels.file(path).exists():
                target = outputs.file(path)
                outputs.refresh(path)
        except (CellExecutionError, FileNotFoundError, ValueError) as error:
            sys.exit(f"{error}\n{target.name} was left as it was.")


if __name__ == "__main__":
    main(sys.argv[1:])
