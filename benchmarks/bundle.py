"""Copies a recorded dataset of the workspace into the source tree. It ships once its study's about.toml lists it.

python -m benchmarks.bundle DATASET NAME TITLE NOTE
"""

import sys
from dataclasses import asdict

import tomli_w

from evenhand.analysis.catalog import open_dataset
from evenhand.data import study_folders


def main(source: str, name: str, title: str, note: str) -> None:
    dataset = open_dataset(source)
    folder = study_folders.FOLDER / dataset.meta.study / "bundled" / name
    folder.mkdir(parents=True, exist_ok=True)
    for table, rows in dataset.read_tables().items():
        rows.to_parquet(folder / f"{table}.parquet", compression="zstd", compression_level=19)
    meta = {key: value for key, value in asdict(dataset.meta).items() if key not in ("fingerprint", "format_version")}
    notes = [f"{note} {meta['notes'][0]}".strip(), *meta["notes"][1:]]
    (folder / "dataset.toml").write_text(
        tomli_w.dumps(meta | {"title": title, "notes": notes}, multiline_strings=True), "utf-8"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
