"""Drives a program in a private tmux server, and renders its screen as a picture."""

from __future__ import annotations

import re
import shlex
import subprocess
import tempfile
import time
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

CELL_W, CELL_H, FONT_SIZE, MARGIN = 9, 18, 15, 10
BUSY = re.compile(r"x cancel|Looking at")

Colour = tuple[int, int, int]


@dataclass
class Terminal:
    """One window of a tmux server of our own."""

    socket: Path

    def tmux(self, *args: str) -> str:
        command = ["tmux", "-u", "-f", "/dev/null", "-S", str(self.socket), *args]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def screen(self, colours: bool = False) -> str:
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if colours else []))

    def wait(self, text: str = "", timeout: float = 60) -> str:
        """Returns the screen once it shows a text and no work is in progress."""
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            time.sleep(0.2)  # work shows itself after 0.1 s
            screen = self.screen()
            if text in screen and screen.strip() and not BUSY.search(screen):
                return screen
        raise TimeoutError(f"no {text!r} on the screen:\n{self.screen()}")

    def press(self, keys: str) -> str:
        """Sends keys as tmux names them, waiting after each."""
        for key in keys.split():
            self.tmux("send-keys", key)
            self.wait()
        return self.screen()


@contextmanager
def running(command: Sequence[str], width: int, height: int) -> Iterator[Terminal]:
    with tempfile.TemporaryDirectory() as folder:
        terminal = Terminal(Path(folder) / "tmux")
        size = ["-x", str(width), "-y", str(height)]
        terminal.tmux("new-session", "-d", *size, shlex.join(command) + "; sleep 5")
        try:
            terminal.tmux("set", "status", "off")
            terminal.wait("? help")
            yield terminal
        finally:
            terminal.tmux("kill-server")


def xterm(n: int) -> Colour:
    """One of the 256 colours."""
    if n >= 232:
        return (8 + 10 * (n - 232),) * 3
    if n >= 16:
        r, g, b = (v and 55 + 40 * v for v in ((n - 16) // 36, (n - 16) // 6 % 6, (n - 16) % 6))
        return r, g, b
    if n == 8:
        return 110, 110, 110
    r, g, b = (210 if n >> bit & 1 else 70 for bit in range(3))
    return r, g, b


@dataclass
class Pen:
    """The state that SGR sequences set."""

    fg: Colour | None = None
    bg: Colour | None = None
    bold: bool = False
    faint: bool = False
    reverse: bool = False

    def apply(self, codes: list[int]) -> None:
        while codes:
            code = codes.pop(0)
            if code in (0, 22):
                self.bold = self.faint = False
            if code in (0, 7, 27):
                self.reverse = code == 7
            if code in (0, 39):
                self.fg = None
            if code in (0, 49):
                self.bg = None
            self.bold, self.faint = self.bold or code == 1, self.faint or code == 2
            if code in (38, 48):
                setattr(self, "fg" if code == 38 else "bg", xterm(codes[1]))
                del codes[:2]
            elif code // 10 in (3, 4, 9, 10) and code % 10 < 8:
                setattr(self, "fg" if code // 10 in (3, 9) else "bg", xterm(code % 10 + 8 * (code >= 90)))


def mix(a: Colour, b: Colour, share: float) -> Colour:
    r, g, bl = (round(x * share + y * (1 - share)) for x, y in zip(a, b, strict=True))
    return r, g, bl


def draw_shape(draw: ImageDraw.ImageDraw, x: int, y: int, char: str, fg: Colour, bg: Colour) -> bool:
    """Draws blocks and braille to fill the cell, as terminals do. Other characters are left to the font."""
    code, right, bottom = ord(char), x + CELL_W - 1, y + CELL_H - 1
    if 0x2581 <= code <= 0x2588:
        draw.rectangle((x, y + CELL_H * (0x2588 - code) // 8, right, bottom), fg)
    elif 0x2589 <= code <= 0x258F:
        draw.rectangle((x, y, x + CELL_W * (0x2590 - code) // 8 - 1, bottom), fg)
    elif char == "▐":
        draw.rectangle((x + CELL_W // 2, y, right, bottom), fg)
    elif char in "░▒▓":
        draw.rectangle((x, y, right, bottom), mix(fg, bg, (code - 0x2590) / 4))
    elif 0x2800 <= code <= 0x28FF:
        for bit, (dx, dy) in enumerate([(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]):
            if code >> bit & 1:
                left, top = x + 1 + 4 * dx, y + 1 + 9 * dy // 2
                draw.rectangle((left, top, left + 1, top + 1), fg)
    else:
        return False
    return True


def render(screen: str, width: int, light: bool) -> Image.Image:
    """Paints a screen that was captured with its colours."""
    ink, paper = ((40, 40, 44), (255, 255, 255)) if light else ((218, 218, 222), (22, 22, 26))
    fonts = [ImageFont.truetype(f"DejaVuSansMono{face}.ttf", FONT_SIZE) for face in ("", "-Bold")]
    lines = screen.removesuffix("\n").split("\n")
    image = Image.new("RGB", (width * CELL_W + 2 * MARGIN, len(lines) * CELL_H + 2 * MARGIN), paper)
    draw, pen = ImageDraw.Draw(image), Pen()
    for row, line in enumerate(lines):
        x, y = MARGIN, MARGIN + row * CELL_H
        for codes, char in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if not char:
                pen.apply([int(code or 0) for code in codes.split(";")])
                continue
            fg, bg = pen.fg or ink, pen.bg or paper
            fg, bg = (bg, fg) if pen.reverse else (fg, bg)
            fg = mix(fg, bg, 0.5) if pen.faint else fg
            cells = 2 if unicodedata.east_asian_width(char) in "WF" else 1
            draw.rectangle((x, y, x + cells * CELL_W - 1, y + CELL_H - 1), bg)
            if char != " " and not draw_shape(draw, x, y, char, fg, bg):
                draw.text((x, y), char, fg, fonts[pen.bold])
            x += cells * CELL_W
    return image
