"""Time idio beside its peers, and print the rows of docs/performance.md.

Usage: python scripts/bench.py IDIO WORK_FOLDER TABLE [NAME...]

Tables: peers, commands and views, which take the names of inputs; growth, which takes commands; and
lme4, which needs Rscript with lme4 and data.table. Each figure is the best of $ROUNDS runs, by default 3.
Needs duckdb, polars and pyarrow, GNU time, and 30 GB in the work folder.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from bench_workbench import time_views
from benchdata import Inputs

ROUNDS = int(os.environ.get("ROUNDS", "3"))

# A peer only groups the rows into cells, and is timed from inside, without Python's start.
PEER = """
import sys, time, {module}
start = time.perf_counter()
{work}
print(time.perf_counter() - start)
"""
DUCKDB = """duckdb.sql(f'''SET enable_progress_bar = false; SELECT count(*), sum(n), sum(s), sum(q) FROM (
  SELECT count(*) n, sum({rating}) s, sum({rating} * {rating}) q FROM '{{sys.argv[1]}}' GROUP BY {model}, norm, word)''').fetchall()"""
POLARS = """r = polars.col('rating')
polars.scan_csv(sys.argv[1]).group_by('model', 'norm', 'word').agg(polars.len(), s=r.sum(), q=(r * r).sum()).collect(engine='streaming')"""


class Timing(NamedTuple):
    seconds: float
    cpu: float
    gigabytes: float


def measure(command: list[str], self_timed: bool = False) -> Timing:
    with tempfile.NamedTemporaryFile("r") as usage:
        done = subprocess.run(["time", "-f", "%e %U %S %M", "-o", usage.name, *command], check=True, text=True,
                              stdout=subprocess.PIPE if self_timed else subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        seconds, user, system, kibibytes = map(float, usage.read().split())
    return Timing(float(done.stdout) if self_timed else seconds, user + system, kibibytes * 1024 / 1e9)


def best(command: list[str], self_timed: bool = False) -> Timing:
    return min(measure(command, self_timed) for _ in range(ROUNDS))


def peer(path: Path) -> tuple[str, Timing]:
    if path.suffix == ".csv":
        return "Polars", best([sys.executable, "-c", PEER.format(module="polars", work=POLARS), str(path)], True)
    rating, model = {"shuffled": ("rating_val", "model"), "raw": ("cleaned_rating", "model_key")}.get(path.name, ("rating", "model"))
    files = str(path / ("*.csv" if path.name == "raw" else "*.parquet")) if path.is_dir() else str(path)
    return "DuckDB", best([sys.executable, "-c", PEER.format(module="duckdb", work=DUCKDB.format(rating=rating, model=model)), files], True)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def brief(number: float) -> str:
    return f"{number:.{2 if number < 0.995 else 1 if number < 9.95 else 0}f}"


def show(t: Timing) -> str:
    return f"{t.seconds:.2f} s, {t.gigabytes:.2f} GB"


PEERS = ["sorted", "shuffled", "one.parquet", "sorted.csv", "shuffled.csv", "raw"]
SHAPES = ["small", "sorted", "shuffled", "one.parquet", "many-files", "one-norm.csv.gz", "reasoning", "models-100", "sparse-500",
          "missing-30", "continuous"]
COMMANDS = ["fit", "fit --leave-one-out", "audit", "words", "fingerprint", "null", "null --fair --runs 10", "specificity",
            "specificity --on ratings", "align", "split", "kinship", "plan", "identify", "export --out {out}/ratings.parquet",
            "export --out {out}/ratings.csv", "report --out {out}/report"]
GROWTH = [("one-norm", "one-norm-x10"), ("sorted", "sorted-x10")]


class Bench:
    def __init__(self, idio: str, work: Path) -> None:
        self.idio, self.inputs = idio, Inputs(work, idio)

    def human(self, name: str) -> list[str]:
        stand_in = ["--human-column", "norm_1=humor_engelthaler"] if name == "continuous" else []
        return ["--human", str(self.inputs.get("human.csv")), *stand_in]

    def run(self, command: str, name: str) -> Timing:
        flags = ["--no-cache", *(self.human(name) if command.startswith(("align", "report")) else [])]
        with tempfile.TemporaryDirectory(dir=self.inputs.root) as out:
            return best([self.idio, "--batch", *command.format(out=out).split(), str(self.inputs.get(name)), *flags])

    def peers(self, names: list[str]) -> None:
        for name in names or PEERS:
            ours, (peer_name, theirs) = self.run("fit", name), peer(self.inputs.get(name))
            row(name, show(ours), f"{peer_name} {show(theirs)}", f"{theirs.seconds / ours.seconds:.1f}×")
            if name == "sorted":
                report = self.run(COMMANDS[-1], name)
                row("report", show(report), "", f"{report.seconds / theirs.seconds:.1f} times the peer's time")

    def commands(self, names: list[str]) -> None:
        row("command", *(names := names or SHAPES))
        peaks = [0.0] * len(names)
        for command in COMMANDS:
            timings = [self.run(command, name) for name in names]
            peaks = [max(peak, t.gigabytes) for peak, t in zip(peaks, timings, strict=True)]
            row(f"`{command.replace('{out}/', '')}`", *(brief(t.seconds) for t in timings))
        row("most memory, GB", *map(brief, peaks))

    def views(self, names: list[str]) -> None:
        row("view", *(names := names or SHAPES))
        columns = [time_views([self.idio, str(self.inputs.get(name)), *self.human(name)]) for name in names]
        for label in columns[0]:
            row(label, *(brief(column[label]) for column in columns))

    def growth(self, names: list[str]) -> None:
        for small, large in GROWTH:
            for command in names or ["fit"]:
                one, ten = self.run(command, small), self.run(command, large)
                row(f"`{command}`, {small}", show(one), show(ten), f"{ten.seconds / one.seconds:.1f}×", f"{ten.gigabytes / one.gigabytes:.1f}×")

    def lme4(self, _: list[str]) -> None:
        with tempfile.TemporaryDirectory() as out:
            theirs = measure(["Rscript", str(Path(__file__).with_name("lme4.R")), str(self.inputs.get("one-norm.csv")), out])
            print(Path(out, "fit.csv").read_text())
        ours = self.run("fit", "one-norm.csv")
        row("one-norm.csv", f"{ours.cpu:.2f} CPU-s, {show(ours)}", f"lme4 {theirs.cpu:.0f} CPU-s, {show(theirs)}", f"{theirs.seconds / ours.seconds:.0f}×")


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    idio, work, table, *names = sys.argv[1:]
    getattr(Bench(idio, Path(work)), table)(names)


if __name__ == "__main__":
    main()
