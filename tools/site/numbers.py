"""Number figures, theorems and exercises by chapter, as in "Fig. 9.2"."""

import re

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment


def number_by_chapter(app: Sphinx, env: BuildEnvironment) -> list[str]:
    # Sphinx would do it only if it also numbered the titles, which Jupyter must show.
    for page, kinds in env.toc_fignumbers.items():
        chapter = tuple(map(int, re.findall(r"/(\d+)-", page)))
        for numbers in kinds.values():
            in_order = enumerate(sorted(numbers, key=numbers.__getitem__), start=1)
            numbers.update({name: (*chapter, count) for count, name in in_order})
    return []


def connect(app: Sphinx) -> None:
    app.connect("env-get-updated", number_by_chapter, priority=600)  # after Sphinx's
