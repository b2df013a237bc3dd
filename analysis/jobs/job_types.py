"""Which type each job title belongs to, and the two files that hold the answer."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

OTHER = "Other"


@dataclass(frozen=True)
class JobTypes:
    titles: pd.DataFrame
    """One row a lower-case title: `title, job_type, x, y`. Titles seen once have no place on the map."""
    words: pd.DataFrame
    """One row a type: `job_type, words`, its ten most telling words by c-TF-IDF."""

    @classmethod
    def load(cls, folder: Path) -> "JobTypes":
        def read(name: str) -> pd.DataFrame:
            return pd.read_csv(folder / name, keep_default_na=False, na_values={"x": [""], "y": [""]})

        return cls(read("titles.csv"), read("job-types.csv"))

    def save(self, folder: Path) -> None:
        self.titles.to_csv(folder / "titles.csv", index=False, float_format="%.2f", lineterminator="\n")
        self.words.to_csv(folder / "job-types.csv", index=False, lineterminator="\n")
