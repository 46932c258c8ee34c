"""Drives a study through Slurm's mishaps, and holds `idio status` against the journal throughout.

Started by slurm-check.sh, which provides the cluster. The journal is read by DuckDB, not by idio.
"""

import json
import os
import signal
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb

STUDY = Path(sys.argv[1])
WORDS, PER_WORD = 1500, 3 * 6
MODELS = ["timed", "cancelled", "org/it's killed"]
PLAN = """
simulated = true
words = "words.txt"
norms = ["humor_engelthaler", "valence_mohammad"]

[slurm]
partition = "gpu"
shards = 2
options = ["--comment=it's \\"quoted\\""]
serve = '''
echo $$ $PORT > server-$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID
exec standin -model "$MODEL" -port "$PORT" -slots 4 -latency 60ms -lapses 0.02'''

[[model]]
name = "timed"
time = "2"
[[model]]
name = "cancelled"
[[model]]
name = "org/it's killed"
"""

Row = dict[str, Any]
looks = 0


def run(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True).stdout


def idio(command: str, *flags: str) -> list[Row]:
    rows: list[Row] = json.loads(run("idio", "--batch", command, str(STUDY), "--format=json", *flags))
    return rows


def settled() -> dict[str, int]:
    """Counts each model's settled repetitions, in open and finished parts."""
    while True:
        counts = dict.fromkeys(MODELS, 0)
        try:
            for part in {path.with_suffix("") for path in STUDY.glob("journal/*/*/*/2*")}:
                model = json.loads((part.parent / "_series.json").read_text())["model"]
                if (finished := Path(f"{part}.parquet")).exists():
                    counts[model] += len(duckdb.execute("select 1 from read_parquet(?) where settled", [str(finished)]).fetchall())
                else:
                    counts[model] += Path(f"{part}.jsonl").read_text().count('"settled":true')
            return counts
        except FileNotFoundError:  # a part was finished meanwhile
            continue


def look() -> dict[str, Row]:
    """Returns the status, having checked that it is at most two seconds behind the journal, and never ahead."""
    global looks
    before = settled()
    time.sleep(2)
    status = {row["model"]: row for row in idio("status")}
    time.sleep(0.1)
    for model, after in settled().items():
        assert before[model] <= status[model]["done"] <= after, (before, status, after)
        assert status[model]["total"] == WORDS * PER_WORD
    looks += 1
    return status


def until(what: str, holds: Callable[[dict[str, Row]], bool]) -> None:
    deadline = time.monotonic() + 240
    while not holds(status := look()):
        assert time.monotonic() < deadline, (what, status)
    print(f"ok: {what}:", ", ".join(f"{m} {s['state']} {s['done']}" for m, s in status.items()), flush=True)


def worker(model: str, shard: int) -> Row:
    return next(w for w in idio("status", "--by=worker") if (w["model"], w["shard"]) == (model, f"{shard}/2"))


def server(job: str) -> tuple[int, int]:
    pid, port = (STUDY / f"server-{job.replace('_', '-')}").read_text().split()
    return int(pid), int(port)


def replies(job: str) -> int:
    with urllib.request.urlopen(f"http://127.0.0.1:{server(job)[1]}/metrics") as page:
        return int(page.read().split()[-1])


def hurry() -> bool:
    """Spares requeued tasks their two minutes of waiting."""
    for line in run("squeue", "--noheader", "--array", "--format=%i %r").splitlines():
        if line.endswith("BeginTime"):
            run("scontrol", "update", f"JobId={line.split()[0]}", "StartTime=now")
    return True


def main() -> None:
    STUDY.mkdir()
    (STUDY / "words.txt").write_text("".join(f"word{i}\n" for i in range(WORDS)))
    (STUDY / "study.toml").write_text(PLAN)
    jobs = {row["model"]: row["job"] for row in idio("submit")}
    assert [row["submitted"] for row in idio("submit")] == [0, 0, 0]
    until("five tasks run", lambda s: sum(m["workers"] for m in s.values()) == 5 and all(m["done"] for m in s.values()))
    assert [job["state"] for job in idio("status", "--by=job")] == 5 * ["RUNNING"] + ["PENDING"]

    task = jobs["cancelled"] + "_0"
    both = [task, jobs["cancelled"] + "_1"]
    first, start = sum(map(replies, both)), time.monotonic()
    time.sleep(30)
    own = (sum(map(replies, both)) - first) / (time.monotonic() - start)
    shown = idio("status", "--models=cancelled")[0]["replies_per_s"]
    print(f"ok: two servers count {own:.1f} replies/s, and status shows {shown:.1f}")
    assert abs(shown / own - 1) < 0.05
    assert idio("status", "--by=job")[-1]["reason"] == "Resources"

    run("scancel", task)
    until("a cancelled task has stopped", lambda _: worker("cancelled", 0)["state"] == "stopped")
    assert next(job["state"] for job in idio("status", "--by=job") if job["job"] == task) in ("ENDED", "CANCELLED")
    killed = jobs[MODELS[2]] + "_0"
    pid, _ = server(killed)
    os.kill(pid, signal.SIGKILL)
    until("a killed server is replaced", lambda _: server(killed)[0] != pid and worker(MODELS[2], 0)["state"] == "running")
    assert [row["submitted"] for row in idio("submit")] == [0, 1, 0]
    until("the time limit has requeued a task", lambda _: "Restarts=1" in run("scontrol", "show", "job", jobs["timed"]))
    until("all is finished", lambda s: hurry() and all(m["state"] == "finished" for m in s.values()))
    until("the queue is empty", lambda _: hurry() and not run("squeue", "--noheader"))
    assert [row["finished"] for row in idio("submit")] == [2, 2, 2]

    query = """select count(*), min(n), max(n) from (select count(*) filter (settled) as n
               from read_parquet(?) group by model, norm, condition, word, rep)"""
    found = duckdb.execute(query, [f"{STUDY}/journal/*/*/*/*.parquet"]).fetchone()
    assert found == (len(MODELS) * WORDS * PER_WORD, 1, 1), found
    print(f"ok: {found[0]} repetitions, each settled once; status matched the journal in {looks} looks")


if __name__ == "__main__":
    main()
