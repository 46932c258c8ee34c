"""The simulated inputs of bench.py, each made on first use.

idio simulates the ratings; pyarrow and DuckDB then write most of the files, so that idio is
not timed on its own output alone.
"""

import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import duckdb
import pyarrow.compute as pc
import pyarrow.parquet as pq

PAPER = "--words 107083 --norms 14 --likert --missing 0.005"
SHAPES = {
    "small": "--words 751 --models 21 --norms 14 --reps 10 --likert",
    "sorted": PAPER,
    "sorted-x10": PAPER.replace("107083", "1070830"),
    "mixed": PAPER + " --shuffle",
    "missing-30": "--words 107083 --norms 14 --likert --missing 0.3",
    "models-100": "--words 10708 --models 100 --norms 14 --likert --missing 0.005",
    "sparse-500": "--words 40000 --models 500 --reps 2 --missing 0.97 --likert",
    "continuous": "--words 107083 --norms 4",
    "one-norm": "--words 107083 --likert --missing 0.005",
    "one-norm-x10": "--words 1070830 --likert --missing 0.005",
}
FOUR = "SELECT model, norm, word, rating::INT AS rating FROM "

# The authors' raw rows; one reply in twenty is a sentence.
RAW = """SELECT model AS model_key, 'vllm' AS backend, 'offline' AS endpoint_url, norm, word,
  '"' || reply || '"' AS raw_response, reply AS cleaned_text, answer AS cleaned_rating, 1.0 AS temperature,
  0 AS retry_attempt, 'zero_shot' AS attempt_type
FROM (SELECT *, {reply} AS reply FROM (SELECT *, rating::INT AS answer FROM {source} WHERE model = '{model}'))"""
SHORT = "CASE WHEN hash(word, rep) % 20 = 0 THEN 'Rating: ' || answer || ' (' || word || ', on balance)' ELSE answer::TEXT END"
REASONING = "'analysis' || repeat('We weigh ' || word || ' on a scale from 1 to 5, maybe 2 or 3. ', 30) || 'assistantfinal' || answer"


class Inputs:
    def __init__(self, root: Path, idio: str) -> None:
        self.root, self.idio = root, idio
        self.makers: dict[str, Callable[[Path], object]] = {
            "shuffled": self.shards,
            "one.parquet": lambda to: self.copy(f"FROM {self.table('mixed')} ORDER BY hash(model, norm, word, rep)", to),
            "sorted.csv": lambda to: self.copy(FOUR + self.table("sorted"), to),
            "shuffled.csv": lambda to: self.copy(FOUR + f"'{self.get('one.parquet')}'", to),
            "one-norm.csv": lambda to: self.copy(FOUR + self.table("one-norm"), to),
            "one-norm.csv.gz": lambda to: self.copy(FOUR + self.table("one-norm"), to),
            "many-files": lambda to: self.copy(
                f"SELECT *, hash(word) % 5000 AS part FROM {self.table('one-norm')} ORDER BY part", to, "(FORMAT csv, PARTITION_BY part)"),
            "raw": lambda to: self.raw(to, self.table("mixed"), SHORT),
            "reasoning": lambda to: self.raw(to, f"(FROM {self.table('one-norm')} WHERE hash(word) % 16 = 0)", REASONING),
            "human.csv": lambda to: self.copy(
                f"PIVOT (FROM {self.table('sorted')} WHERE hash(word) % 4 = 0) ON norm"
                " USING avg(CASE WHEN norm LIKE 'arousal%' THEN 10 - rating ELSE rating END) GROUP BY word", to),
        }

    def get(self, name: str) -> Path:
        path = self.root / name
        if not path.exists():
            draft = self.root / "drafts" / name
            shutil.rmtree(draft, ignore_errors=True)
            draft.parent.mkdir(parents=True, exist_ok=True)
            if name in SHAPES:
                subprocess.run([self.idio, "simulate", *SHAPES[name].split(), "--out", f"{draft}/"], check=True, stderr=subprocess.DEVNULL)
            else:
                self.makers[name](draft)
            draft.rename(path)
        return path

    def table(self, name: str) -> str:
        return f"'{self.get(name)}/*.parquet'"

    @staticmethod
    def copy(query: str, to: Path, options: str = "") -> None:
        duckdb.sql(f"SET enable_progress_bar = false; COPY ({query}) TO '{to}' {options}")

    def shards(self, to: Path) -> None:
        """Shuffled per-norm files with the authors' columns, as pyarrow writes them by default."""
        to.mkdir()
        for path in self.get("mixed").iterdir():
            rows = pq.read_table(path, columns=["model", "norm", "word", "rating"]).rename_columns({"rating": "rating_val"})
            pq.write_table(rows.append_column("is_effective_valid", pc.is_valid(rows["rating_val"])), to / path.name)

    def raw(self, to: Path, source: str, reply: str) -> None:
        to.mkdir()
        for (model,) in duckdb.execute(f"SELECT DISTINCT model FROM {source}").fetchall():
            self.copy(RAW.format(source=source, model=model, reply=reply), to / f"{model}_offline_temp1.0.csv")
