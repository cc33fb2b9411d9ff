"""The Sphinx extensions that the site needs, in both editions."""

from sphinx.application import Sphinx

from tools.site import (
    api,
    downloads,
    figures,
    folds,
    launch,
    numbers,
    proofs,
    search,
    sections,
)

_PARTS = api, downloads, figures, folds, launch, numbers, proofs, search, sections


def setup(app: Sphinx) -> dict[str, bool]:
    for part in _PARTS:
        part.connect(app)
    # Jupyter Book always loads Thebe. It is unused, and its script fails on every page.
    for listener in list(app.events.listeners["env-before-read-docs"]):
        if listener.handler.__name__ == "init_thebe_core":
            app.disconnect(listener.id)
    return {"parallel_read_safe": True}
