"""Find the system's Chromium, so that Playwright need not download a browser."""

import os
import shutil

_USUAL = [
    "chromium-headless-shell",  # the quickest, as it has no windows to draw
    *("chromium", "chromium-browser", "google-chrome", "chrome"),
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
]


def find_chromium() -> str:
    """The browser that the variable CHROMIUM names, or else the first usual one."""
    named = os.environ.get("CHROMIUM")
    for candidate in [named] if named else _USUAL:
        if path := shutil.which(candidate):
            return path
    raise FileNotFoundError(
        f"no browser was found{f' at {named}' if named else ''}: install Chromium or "
        "Chrome, or set CHROMIUM to the path of its program"
    )
