"""The fixtures that Python's libraries make; see fixtures.sh.

Usage: python fixtures.py RATINGS.csv SKLEARN_FOLDER WRITERS_FOLDER
"""

import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import feather
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler


def specificity(ratings: pd.DataFrame, to: Path) -> None:
    """Drop 6% of the cells, and score every cross-norm prediction of the mean ratings."""
    cell = ratings.groupby(["model", "norm", "word"]).ngroup()
    ratings = ratings[np.random.default_rng(1).random(cell.max() + 1)[cell] > 0.06]
    ratings[["model", "norm", "word", "rating"]].to_csv(to / "ratings.csv.gz", index=False, compression={"method": "gzip", "mtime": 0})
    means = ratings.groupby(["word", "model", "norm"]).rating.mean().unstack(["model", "norm"]).sort_index()
    folds = np.arange(len(means)) % 5
    rows = []
    for target, norm in means.columns:
        scores = {}
        for source in ratings.model.unique():
            both = np.column_stack([means[source].drop(columns=norm), means[target][norm]])
            complete = np.isfinite(both).all(axis=1)
            by_fold = []
            for fold in range(5):
                train, test = both[complete & (folds != fold)], both[complete & (folds == fold)]
                scaler = StandardScaler().fit(train[:, :-1])
                fitted = RidgeCV(np.logspace(-2, 2, 5)).fit(scaler.transform(train[:, :-1]), train[:, -1])
                by_fold.append(fitted.score(scaler.transform(test[:, :-1]), test[:, -1]))
            scores[source] = np.mean(by_fold)
        within = scores.pop(target)
        rows.append({"model": target, "norm": norm, "within_r2": within, "cross_r2": np.mean(list(scores.values()))})
    pd.DataFrame(rows).to_csv(to / "specificity.csv", index=False)


def writers(ratings: pd.DataFrame, to: Path) -> None:
    """Write one small table, with awkward words and some nulls, in each way that the libraries do."""
    renamed = dict(zip(ratings.word.unique()[:7], ["null", "NA", "TRUE", "3:1", "'em", "café au lait, très très chaud", "-ish"], strict=True))
    frame = ratings[ratings.word.isin(renamed) & ratings.norm.str.match("arousal|humor")].replace({"word": renamed})
    frame = frame.astype({"rating": "Int64"}).reset_index(drop=True)
    frame.loc[::17, "rating"] = None
    frame.to_csv(to / "clean.csv", index=False)
    frame.to_excel(to / "pandas.xlsx")
    frame.astype({"word": "category", "model": "category", "rating": "float64"}).to_parquet(to / "pandas-categories.parquet")
    table = pa.Table.from_pandas(frame).replace_schema_metadata()
    for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
        pq.write_table(table, to / f"pyarrow-{codec}.parquet", compression=codec)
    pq.write_table(table, to / "pyarrow-plain.parquet", use_dictionary=False)
    pq.write_table(table, to / "pyarrow-v2-pages.parquet", data_page_version="2.0", row_group_size=100)
    pq.write_table(table, to / "pyarrow-fallback.parquet", dictionary_pagesize_limit=16, data_page_size=64, write_batch_size=20)
    pq.write_table(table, to / "pyarrow-delta.parquet", use_dictionary=False, column_encoding={"word": "DELTA_BYTE_ARRAY", "rep": "DELTA_BINARY_PACKED"})
    doubles = table.set_column(5, "rating", table["rating"].cast(pa.float64()))
    pq.write_table(doubles, to / "pyarrow-split.parquet", use_dictionary=False, use_byte_stream_split=["rating"])
    narrow = pa.schema([(name, {"rating": pa.float32(), "rep": pa.uint8()}.get(name, pa.large_string())) for name in table.column_names])
    pq.write_table(table.cast(narrow), to / "pyarrow-large-strings.parquet")
    pq.write_to_dataset(table, to / "pyarrow-partitioned", partition_cols=["norm", "model"], basename_template="part-{i}.parquet")
    feather.write_feather(table.set_column(2, "word", table["word"].dictionary_encode()), to / "pyarrow.feather", chunksize=100)
    polars = pl.DataFrame(table)
    polars.write_parquet(to / "polars.parquet")
    polars.write_ipc(to / "polars.arrow", compression="zstd")
    polars.write_ipc_stream(to / "polars-stream.arrows", compression="zstd")
    duckdb.register("ratings", table)
    duckdb.sql(f"COPY ratings TO '{to}/duckdb.parquet'")
    duckdb.sql(f"COPY (SELECT * REPLACE (rating::DECIMAL(4, 1) AS rating) FROM ratings) TO '{to}/duckdb-decimal.parquet'")
    duckdb.sql(f"COPY (SELECT * REPLACE (rating::DOUBLE AS rating) FROM ratings) TO '{to}/duckdb-v2.parquet' (PARQUET_VERSION v2)")
    duckdb.sql(f"COPY ratings TO '{to}/duckdb-partitioned' (FORMAT parquet, PARTITION_BY (norm, condition))")
    subprocess.run(["Rscript", "-e", """
        x <- read.csv("clean.csv", na.strings = "", stringsAsFactors = TRUE)
        arrow::write_parquet(x, "r-arrow.parquet")
        write.csv2(x, "r-semicolons.csv")
        write.table(x, "r-table.txt", sep = intToUtf8(9))"""], cwd=to, check=True)


if __name__ == "__main__":
    source = pd.read_csv(sys.argv[1])
    for folder in sys.argv[2:]:
        shutil.rmtree(folder, ignore_errors=True)
        Path(folder).mkdir(parents=True)
    specificity(source[source.condition == "stochastic"], Path(sys.argv[2]))
    writers(source, Path(sys.argv[3]))
