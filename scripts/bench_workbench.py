#!/usr/bin/env python3
"""Times the workbench as a terminal sees it, on a pty of 160x45.

Usage: bench_workbench.py IDIO PATH [FLAG...]

"frame" is from a key to the first byte drawn after it, and "settled" to the last.
"""

from __future__ import annotations

import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

QUIET_S = 0.35  # the workbench draws at least every 0.1 s while it works

# Every view of ratings, by the key that leads to it from the one before.
ROUTE = {
    "Dimensions": "\t", "Per model": "\t", "Scale use": "\t", "Null": "\t", "Leave one out": "\t", "Plan": "\t",
    "Profile": "3", "Heatmap": "\t", "Oddest": "\t", "Compare": "\t", "Specificity": "\t", "Style": "\t", "Kinship": "\t", "Identify": "\t",
    "Humans": "5", "Ranking": "\t", "Scatter": "\t", "Completeness": "6", "Exclusions": "\t", "Sources": "\t",
    "Words": "4", "Words, all norms": "a", "its last row": "G", "a word": "\r", "its replies": "\r",
}


class Workbench:
    def __init__(self, command: list[str], cache: str) -> None:
        self.pty, inside = pty.openpty()
        termios.tcsetwinsize(inside, (45, 160))
        env = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8", "XDG_CACHE_HOME": cache}
        self.started = time.perf_counter()
        self.process = subprocess.Popen(command, stdin=inside, stdout=inside, stderr=inside, env=env)
        os.close(inside)

    def output(self, since: float, quiet: float = QUIET_S) -> list[tuple[float, bytes]]:
        """What is drawn until it goes quiet, with the milliseconds at which it came."""
        chunks = []
        while select.select([self.pty], [], [], quiet)[0]:
            chunk = os.read(self.pty, 1 << 20)
            chunks.append((1000 * (time.perf_counter() - since), chunk))
        return chunks

    def press(self, key: str, quiet: float = QUIET_S) -> tuple[float, float]:
        pressed = time.perf_counter()
        os.write(self.pty, key.encode())
        if not select.select([self.pty], [], [], 10)[0]:
            sys.exit(f"the key {key!r} drew nothing")
        chunks = self.output(pressed, quiet)
        return chunks[0][0], chunks[-1][0]

    def cpu_s(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def quit(self) -> float:
        """Returns the peak memory in GB."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        os.write(self.pty, b"\x03")
        self.process.wait(10)
        os.close(self.pty)
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9


def time_views(command: list[str]) -> dict[str, float]:
    """The seconds in which each view fills when it is first opened."""
    with tempfile.TemporaryDirectory() as cache:
        bench = Workbench(command, cache)
        figures = {"Norms, not cached": bench.output(bench.started, 1)[-1][0] / 1000}
        bench.quit()
        bench = Workbench(command, cache)
        figures["Norms, cached"] = bench.output(bench.started, 1)[-1][0] / 1000
        timings = {view: bench.press(key) for view, key in ROUTE.items()}
        figures |= {view: settled / 1000 for view, (_, settled) in timings.items()}
        return figures | {"slowest frame, ms": max(frame for frame, _ in timings.values()), "most memory, GB": bench.quit()}


def time_start(bench: Workbench, label: str) -> None:
    chunks = bench.output(bench.started, 1)
    marks = {"first frame": b"Variance", "first norm": b"Consensus explains", "all norms": b"averages"}
    found = [f"{name} {next(t for t, c in chunks if text in c):.0f} ms" for name, text in marks.items()]
    print(f"{label}: {', '.join(found)}, settled {chunks[-1][0]:.0f} ms")


def time_keys(bench: Workbench, label: str, keys: str, quiet: float = QUIET_S) -> None:
    frames, settled = zip(*(bench.press(key, quiet) for key in keys), strict=True)
    print(
        f"{label:<32} n={len(keys):<3} frame: median {statistics.median(frames):4.1f}, worst {max(frames):4.1f} ms;"
        f"  settled: median {statistics.median(settled):4.0f}, worst {max(settled):4.0f} ms"
    )


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as cache:
        bench = Workbench(sys.argv[1:], cache)
        time_start(bench, "no cache")
        bench.quit()
        bench = Workbench(sys.argv[1:], cache)
        time_start(bench, "cached")
        time_keys(bench, "Variance: next norm", "j" * 8)
        time_keys(bench, "opening Words", "4")
        for scope in ("one norm", "all norms"):
            time_keys(bench, f"Words, {scope}: scroll", "j" * 30, 0.05)
            time_keys(bench, f"Words, {scope}: sort", "]" * (9 if scope == "one norm" else 10))
            bench.press("/")
            time_keys(bench, f"Words, {scope}: filter", "ba.e\x7f\x7f\x7f\x7f")
            bench.press("\r")
            bench.press("a")
        bench.press("2")
        before = bench.cpu_s()
        drawn = sum(len(chunk) for _, chunk in bench.output(0, 10))
        print(f"idle for 10 s: {drawn} bytes drawn, {10 * (bench.cpu_s() - before):.1f}% of a core")
        print(f"peak memory: {bench.quit():.2f} GB")


if __name__ == "__main__":
    main()
