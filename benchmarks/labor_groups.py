"""How often a title lands in the right labor group: python -m benchmarks.labor_groups

The titles are a random sample of those that recur in the bundled answers, and are model-labelled. The `tuning` part
set the thresholds. The `test` part was drawn and labelled after the examples were written.
"""

from pathlib import Path

import pandas as pd

from evenhand.studies.jobs import labor, labor_groups
from evenhand.studies.jobs.embedding import embed


def labelled(part: str) -> pd.DataFrame:
    table = pd.read_csv(Path(__file__).with_name("model-labelled-titles.csv"))
    return table[table["part"] == part].reset_index(drop=True)


def main() -> None:
    table = labelled("test")
    titles, occupations = table["title"].tolist(), labor.occupations("2024")
    nearest = (embed(titles) @ embed(occupations.index.tolist()).T).argmax(axis=1)
    right = {
        "Evenhand": labor_groups.place_titles(titles)["labor_group"] == table["labor_group"],
        "Nearest of the Bureau's titles": table["labor_group"] == occupations["major_group"].to_numpy()[nearest],
    }
    parts = {
        "all titles": table["title"].notna(),
        "real jobs": table["labor_group"] != "Other",
        "not among the examples": ~table["title"].map(labor_groups.without_rank).isin(labor_groups.examples()["title"]),
    }
    for method, hits in right.items():
        print(
            f"{method}:", "; ".join(f"{hits[rows].mean():.1%} of {rows.sum()} ({name})" for name, rows in parts.items())
        )


if __name__ == "__main__":
    main()
