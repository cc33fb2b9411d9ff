"""Nothing moves on paper, so a slider becomes four frames, and the prose says so."""

import re
from copy import copy

from bs4 import Tag

# Applied in order, to the pages that have a slider.
REWORDINGS = {
    "en": {
        r"Drag the slider to\s+change": "The frames change",
        r"Drag (the slider|it)\b": "Follow the frames",
        r"Drag (.+?)(?=[,.:]| to )": r"Follow \1 through the frames",
        r"You can also carry (.+?), and watch": r"The frames carry \1. Watch",
        r"the slider changes": "the frames change",
        r"The slider multiplies": "Each frame multiplies",
        r" The slider moves most finely[^.]*\.": "",
        r"the slider\b": "the figure",
        r"The sliders work": "The site’s sliders work",
    },
    "ja": {
        r"スライダーを動かして、(.+?)てみてください": r"図ではコマごとに、\1ています",
        r"スライダーをラウンド0から動かして": "コマをラウンド0から順にたどって",
        r"スライダーでラウンドを進め": "コマを順にたどり",
        r"、動かしてみてください": "、見比べてください",
        r"を動かして(みて)?ください": "を変えたコマを見比べてください",
        r"動かして、(?=[^。]*ください)": "変えたコマで、",
        r"(動かし、[^。]*様子を)見ることもできます": r"\1図に示します",
        r"スライダーの刻みは[^。]*。": "",
        r"スライダーはオフライン": "サイトのスライダーはオフライン",
        r"(?<!サイトの)スライダーは": "図の各コマは",
        r"(?<=[。>])スライダーで ?(?!、)": "",
        r"(?<!サイトの)スライダー": "図",
    },
}
# Code, and text inside a tag, stay as they are.
_PROSE = re.compile(r"<p>.*?</p>", re.DOTALL)


def reworded(html: str, edition: str) -> str:
    def reword(paragraph: re.Match[str]) -> str:
        text = paragraph[0]
        for on_screen, on_paper in REWORDINGS[edition].items():
            text = re.sub(on_screen, on_paper, text)
        return text

    return _PROSE.sub(reword, html)


def chosen_frames(count: int, start: int) -> list[int]:
    """The two ends, and two between. The slider's starting frame is always one."""
    inner = [max(count // 4, 1), 2 * count // 3]
    if 0 < start < count - 1:
        inner[start > (count - 1) / 2] = start
    return sorted({0, *inner, count - 1})


def print_frames(slider: Tag) -> None:
    """Leave the legend, and each chosen frame over its note."""
    still, live = slider.select(".still, .live")
    _, drawing, control, note = live.find_all(recursive=False)
    frames = [frame.extract() for frame in drawing.select("g[data-note]")]
    for k in chosen_frames(len(frames), int(str(control["value"]))):
        panel, axes, words = Tag(name="div"), copy(drawing), copy(note)
        frames[k]["display"], words.string = "inline", str(frames[k]["data-note"])
        axes.select("svg")[0].append(frames[k])
        panel.extend([axes, words])
        live.append(panel)
    for unwanted in (still, drawing, control, note):
        unwanted.decompose()
    slider.attrs, live.attrs = {"class": "ngd-slider"}, {"class": "frames"}
