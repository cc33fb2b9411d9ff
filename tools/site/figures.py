"""Make each slider a numbered figure, and link the teaching plan to the figures.

A link in the plan's "Show" column leads to a section, which is all that Jupyter can
follow. It means the section's first figure, or its first slider if its text says so.
"""

import posixpath
import re
from html import unescape
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

_PLAN, _SHOW_COLUMN = "book/appendix/teaching", 2
_CAPTION = re.compile("<figcaption.*?>(.*)</figcaption>")


def caption_sliders(app: Sphinx, document: Any) -> None:
    """Move each slider's caption out of its HTML, to where Sphinx will number it."""
    for html in list(document.findall(nodes.raw)):
        if caption := "ngd-slider" in html.astext() and _CAPTION.search(html.astext()):
            html[:] = [nodes.Text(html.astext().replace(caption[0], ""))]
            figure = nodes.figure(classes=["slider"])
            output = html.parent.parent  # the HTML, and its other formats
            output.parent.replace(output, figure)
            figure += [output, nodes.caption("", unescape(caption[1]))]
            document.note_implicit_target(figure)


def name_figures(app: Sphinx, document: Any) -> None:
    named = set()
    for figure in document.findall(nodes.figure):
        section = figure.parent
        while "slug" not in section:
            section = section.parent
        kind = "slider" if "slider" in figure["classes"] else "figure"
        if (name := f"{section['ids'][0]}-{kind}") not in named:
            named.add(name)
            figure["ids"].insert(0, name)


def link_figures(app: Sphinx, document: Any, page: str) -> None:
    if page != _PLAN:
        return
    for row in document.findall(nodes.row):
        for link in row[_SHOW_COLUMN].findall(nodes.reference):
            is_slider = re.search("slider|スライダー", link.astext())
            link["refuri"] += "-slider" if is_slider else "-figure"
            path, name = link["refuri"].split(".html#")
            chapter = posixpath.normpath(f"{_PLAN}/../{path}")
            number = ".".join(map(str, app.env.toc_fignumbers[chapter]["figure"][name]))
            label = (app.config.numfig_format["figure"] % number).replace(" ", "\xa0")
            link += nodes.Text(f" ({label})")


def connect(app: Sphinx) -> None:
    app.connect("doctree-read", caption_sliders)
    app.connect("doctree-read", name_figures)
    app.connect("doctree-resolved", link_figures)
