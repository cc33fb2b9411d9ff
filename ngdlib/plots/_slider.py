"""A figure to drag. Every frame is drawn in advance, so it needs no kernel."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html import escape
from typing import Any

from ngdlib._checks import finite_array, vector
from ngdlib.plots._marks import Mark
from ngdlib.plots._svg import Canvas, labels, shape

_SHOW_FRAME = (
    "const box=this.closest('figure'),frames=box.querySelectorAll('g[data-note]');"
    "frames.forEach((g,k)=>g.setAttribute('display',k==this.value?'inline':'none'));"
    "this.ariaValueText=box.querySelector('output').value=frames[this.value].dataset.note"
)
# Until a notebook is trusted, Jupyter drops this rule, and so shows the still picture.
_GO_LIVE = (
    "<style>.ngd-slider>style~.live{display:block!important}"
    ".ngd-slider>style~.still{display:none}</style>"
)
_BOX = "max-width:36rem;margin:1em auto;padding:.7em;background:#fff;color:#222"


@dataclass(frozen=True, repr=False)
class Slider:
    """A finished figure, which a notebook displays. ``html`` works in any page."""

    html: str

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return "<figure with a slider>"


def slider(
    frame: Callable[[Any], Iterable[Mark | str]],
    values: Iterable[float],
    *,
    name: str,
    xlim: tuple[float, float],
    ylim: tuple[float, float],
    xlabel: str = "x",
    ylabel: str = "y",
    start: float | None = None,
    caption: str = "",
) -> Slider:
    """Draw ``frame(value)`` for each of the ``values``, with a slider to choose.

    A frame is a list of marks, from ``curve`` or ``level_curves``. A string in it is
    shown beside the slider, after the value and its ``name``. The value nearest to
    ``start`` is shown first, and in print. The axes are 5 wide to 3 high, span ``xlim``
    and ``ylim``, and carry ``xlabel`` and ``ylabel``. The ``caption`` goes underneath.
    All text is plain text.

    >>> import numpy as np
    >>> from ngdlib.plots import curve
    >>> x = np.linspace(-5, 5, 50)
    >>> def frame(w):
    ...     return [curve(x, 1 / (1 + np.exp(-w * x)))]
    >>> slider(frame, [0.5, 1, 2, 4], name="w", xlim=(-5, 5), ylim=(0, 1))
    <figure with a slider>
    """
    values = list(values)
    numbers = vector("values", values, len(values), "frame")
    if len(values) < 2:
        raise ValueError("a slider needs at least two values")
    for axis, limits in [("xlim", xlim), ("ylim", ylim)]:
        low, high = vector(axis, limits, 2, "end")
        if low >= high:
            raise ValueError(f"{axis} must go from low to high; got {limits}")
    wanted = numbers[0] if start is None else finite_array("start", start)
    first = abs(numbers - wanted).argmin()

    canvas = Canvas(xlim, ylim)
    settings = [f"{name} = {label}" for label in labels(numbers, 4)]
    marks, notes = zip(*map(_split, map(frame, values), settings), strict=True)
    drawn = [[canvas.draw(mark) for mark in one_frame] for one_frame in marks]
    # What every frame begins with is the background, and is stored once.
    shared = 0
    while all(len(d) > shared and d[shared] == drawn[0][shared] for d in drawn):
        shared += 1
    content = "".join(drawn[0][:shared]) + "".join(
        f'<g data-note="{note}" display="{"inline" if k == first else "none"}">'
        f"{''.join(shapes[shared:])}</g>"
        for k, (note, shapes) in enumerate(zip(notes, drawn, strict=True))
    )
    words = xlabel, ylabel, f"x: {xlabel}, y: {ylabel}. {caption}"
    keys = _keys(mark for one_frame in marks for mark in one_frame)
    still = _image(canvas.framed("".join(drawn[first]), *words), words[-1], "100%")
    still_keys = {label: _image(key, label, "26") for label, key in keys.items()}
    return Slider(
        f'<figure class="ngd-slider mathjax_ignore tex2jax_ignore" style="{_BOX}">'
        f'{_GO_LIVE}<div class="still">{_legend(still_keys)}{still}'
        f'<div style="text-align:center">{notes[first]}</div></div>'
        f'<div class="live" style="display:none">{_legend(keys)}'
        f"{canvas.framed(content, *words)}"
        f'<input type="range" min="0" max="{len(values) - 1}" value="{first}" '
        f'aria-label="{escape(name)}" aria-valuetext="{notes[first]}" '
        # Without this, JupyterLab would take the arrow keys for itself.
        'data-lm-suppress-shortcuts="true" autocomplete="off" '
        f'style="width:100%;height:2em;color-scheme:light" oninput="{_SHOW_FRAME}">'
        f'<output style="display:block;text-align:center">{notes[first]}</output></div>'
        f'<figcaption style="color:#444">{escape(caption)}</figcaption></figure>'
    )


def _split(items: Iterable[Mark | str], setting: str) -> tuple[list[Mark], str]:
    """A frame's marks, and the escaped text to show with them."""
    parts = list(items) if isinstance(items, Iterable) else [None]
    if isinstance(items, str) or not all(isinstance(p, Mark | str) for p in parts):
        raise TypeError(f"the frame for {setting} must be a list of marks and strings")
    note = ", ".join([setting, *(part for part in parts if isinstance(part, str))])
    return [part for part in parts if isinstance(part, Mark)], escape(note)


def _keys(marks: Iterable[Mark]) -> dict[str, str]:
    """A small drawing of each labelled mark."""
    swatches = {"dots": ["12 6"], "band": ["2 1", "22 1", "22 11", "2 11"]}
    return {
        mark.label: '<svg width="26" height="12" fill="none" aria-hidden="true">'
        f"{shape(mark, swatches.get(mark.style, ['3 6', '21 6']))}</svg>"
        for mark in marks
        if mark.label
    }


def _legend(keys: dict[str, str]) -> str:
    entries = "".join(
        f'<span style="display:inline-block;margin:0 .5em">{key} {escape(label)}</span>'
        for label, key in keys.items()
    )
    return f'<div style="text-align:center;font-size:.9em">{entries}</div>'


def _image(svg: str, description: str, width: str) -> str:
    """The drawing as an image, which is all that an untrusted notebook may show."""
    root = '<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif"'
    data = b64encode(svg.replace("<svg", root, 1).encode()).decode()
    source = f"data:image/svg+xml;base64,{data}"
    return f'<img src="{source}" alt="{escape(description)}" width="{width}">'
