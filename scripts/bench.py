"""Time idio beside its peers, and print the rows of docs/performance.md.

Usage: python scripts/bench.py IDIO WORK_FOLDER [GROUP or INPUT...]

Groups: peers, commands, shapes, lme4 (needs Rscript with lme4 and data.table, and about ten
minutes). Needs duckdb, polars and pyarrow, GNU time, and 25 GB in the work folder.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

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


def show(t: Timing) -> str:
    return f"{t.seconds:.2f} s, {t.gigabytes:.2f} GB"


PEERS = ["sorted", "shuffled", "one.parquet", "sorted.csv", "shuffled.csv", "raw"]
SHAPES = ["small", "one-norm", "one-norm-x10", "one-norm.csv.gz", "many-files", "reasoning", "missing-3", "missing-30",
          "models-100", "sparse-500", "continuous"]
COMMANDS = ["fit", "fit --leave-one-out", "words", "fingerprint", "audit", "null", "specificity", "specificity --on ratings",
            "align", "split", "kinship", "plan", "export --out {out}/ratings.parquet", "report --out {out}/report"]


def main() -> None:
    idio, inputs = sys.argv[1], Inputs(Path(sys.argv[2]), sys.argv[1])
    wanted = sys.argv[3:] or ["peers", "commands", "shapes"]

    def run(command: str, name: str, *more: str) -> Timing:
        with tempfile.TemporaryDirectory(dir=inputs.root) as out:
            return best([idio, "--batch", *command.format(out=out).split(), str(inputs.get(name)), *more])

    for name in PEERS:
        if "peers" in wanted or name in wanted:
            ours, (peer_name, theirs) = run("fit --no-cache", name), peer(inputs.get(name))
            row(name, show(ours), f"{peer_name} {show(theirs)}", f"{theirs.seconds / ours.seconds:.1f}×")
    if "commands" in wanted:
        row("DuckDB, grouping only", "", show(peer(inputs.get("sorted"))[1]))
        for command in COMMANDS:
            human = ["--human", str(inputs.get("human.csv"))] if command.startswith(("align", "report")) else []
            small = run(command + " --no-cache", "small", *human)
            row(f"`{command.split(' --out')[0]}`", show(small), show(run(command + " --no-cache", "sorted", *human)))
        row("`fit`, from the cache", show(run("fit", "small")), show(run("fit", "sorted")))
    for name in SHAPES:
        if "shapes" in wanted or name in wanted:
            row(name, *(show(run(command + " --no-cache", name)) for command in ["fit", "split", "null --runs 10"]))
    if "lme4" in wanted:
        with tempfile.TemporaryDirectory() as out:
            theirs = measure(["Rscript", str(Path(__file__).with_name("lme4.R")), str(inputs.get("one-norm.csv")), out])
            print(Path(out, "fit.csv").read_text())
        ours = run("fit --no-cache", "one-norm.csv")
        row("one-norm.csv", f"{ours.cpu:.2f} CPU-s, {show(ours)}", f"lme4 {theirs.cpu:.0f} CPU-s, {show(theirs)}", f"{theirs.seconds / ours.seconds:.0f}×")


if __name__ == "__main__":
    main()
