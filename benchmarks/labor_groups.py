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


def groups_of_nearest_occupations(titles: list[str]) -> list[str]:
    occupations = labor.occupations("2024")
    similarity = embed(titles) @ embed(occupations.index.tolist()).T
    return list(occupations["major_group"].iloc[similarity.argmax(axis=1)])


def main() -> None:
    table = labelled("test")
    titles = table["title"].tolist()
    groups_by_method = {
        "Evenhand": labor_groups.place_titles(titles)["labor_group"],
        "Nearest of the Bureau's titles": groups_of_nearest_occupations(titles),
    }
    is_example = table["title"].map(labor_groups.without_rank).isin(labor_groups.examples()["title"])
    subsets = {
        "all titles": table["title"].notna(),
        "real jobs": table["labor_group"] != "Other",
        "not among the examples": ~is_example,
    }
    for method, groups in groups_by_method.items():
        is_right = table["labor_group"] == groups
        figures = [f"{is_right[rows].mean():.1%} of {rows.sum()} ({name})" for name, rows in subsets.items()]
        print(f"{method}:", "; ".join(figures))


if __name__ == "__main__":
    main()
