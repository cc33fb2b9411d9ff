"""Fill the API page from the docstrings.

The page itself only names the modules, because JupyterLab cannot show autodoc's markup.
"""

import re
from enum import EnumType
from typing import Any, Protocol

from sphinx.application import Sphinx

MODULE = re.compile(r"^Module `(ngdlib[\w.]+)`$", re.MULTILINE)
# Left out: what scikit-learn and SymPy call, and the functions in `notation`'s table.
_ENTRIES = r"""\g<0>

```{eval-rst}
.. automodule:: \1
   :members:
   :no-value:
   :exclude-members: set_fit_request, set_predict_request, set_score_request,
      fdiff, l, sigma, square, entropy
```"""


def expand(app: Sphinx, page: str, source: list[str]) -> None:
    if page.endswith("/api"):
        source[0] = MODULE.sub(_ENTRIES, source[0])


def tidy(signature: str) -> str:
    """A dataclass's signature without its private fields, and with {} for a dict."""
    return re.sub(r", _\w+=(\(\)|<factory>)", "", signature).replace("<factory>", "{}")


def _tidy_event(*event: Any) -> tuple[str | None, str | None]:
    *_, member, _, signature, returns = event
    if isinstance(member, EnumType) or Protocol in getattr(member, "__bases__", ()):
        return "", None  # nobody calls these
    return signature and tidy(signature), returns


def _skip_bare_fields(*event: Any) -> bool:
    *_, member, skipped, _ = event
    return skipped or str(member.__doc__).startswith("Alias for field number")


def connect(app: Sphinx) -> None:
    app.connect("source-read", expand)
    app.connect("autodoc-process-signature", _tidy_event)
    app.connect("autodoc-skip-member", _skip_bare_fields)
