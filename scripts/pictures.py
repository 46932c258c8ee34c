#!/usr/bin/env python3
"""Takes pictures of the workbench on the simulated example and the demo.

Usage: pictures.py IDIO           writes the manual's pictures to docs/images
       pictures.py IDIO FOLDER    writes every view there, at 80x24 and 160x45, dark and light

Needs tmux, Pillow and the DejaVu fonts.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from PIL import Image
from terminal import Terminal, render, running

# Each picture's size, theme, and keys from the start.
MANUAL = {
    "variance": (132, 43, "dark", "j j"),
    "words": (154, 32, "dark", "j j 4"),
    "word": (80, 24, "light", "j j 4 Enter"),
    "fingerprints": (132, 30, "dark", "j j 3 l l l"),
    "kinship": (100, 24, "dark", "3 BTab BTab"),
    "humans": (110, 30, "light", "j j 5 BTab"),
}
VIEWS_PER_TAB = (6, 7, 8, 1, 3, 3)
DEMO_S = 65  # for its chart to fill


@contextmanager
def workbench(idio: str, width: int, height: int, theme: str, demo: bool) -> Iterator[Terminal]:
    flags = ["--theme", theme, "--color", "256", "--glyphs", "braille", *(["--demo"] if demo else [])]
    with running([idio, *flags], width, height) as terminal:
        time.sleep(DEMO_S if demo else 0)
        yield terminal


def save(terminal: Terminal, width: int, theme: str, path: Path) -> None:
    render(terminal.screen(colours=True), width, theme == "light").quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


def manual(idio: str, folder: Path) -> None:
    for name, (width, height, theme, keys) in (MANUAL | {"monitor": (132, 38, "dark", "")}).items():
        with workbench(idio, width, height, theme, name == "monitor") as terminal:
            terminal.press(keys)
            save(terminal, width, theme, folder / f"{name}.png")


def every_view(idio: str, folder: Path) -> None:
    for (width, height), theme, demo in product([(80, 24), (160, 45)], ["dark", "light"], [True, False]):
        with workbench(idio, width, height, theme, demo) as terminal:
            for tab in [1] if demo else range(2, 7):
                terminal.press(str(tab))
                for view in range(VIEWS_PER_TAB[tab - 1]):
                    save(terminal, width, theme, folder / f"{width}-{theme}-{tab}-{view + 1}.png")
                    terminal.press("Tab")
                for depth in range(2 if tab == 4 else 0):
                    terminal.press("Enter")
                    save(terminal, width, theme, folder / f"{width}-{theme}-{tab}-{depth + 2}.png")


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    folder = Path(sys.argv[2]) if sys.argv[2:] else Path(__file__).parent.parent / "docs" / "images"
    folder.mkdir(parents=True, exist_ok=True)
    (every_view if sys.argv[2:] else manual)(str(Path(sys.argv[1]).resolve()), folder)


if __name__ == "__main__":
    main()
