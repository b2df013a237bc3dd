"""Refusals, thinking and shapes, measured on other people's real answers: python -m benchmarks.reading FOLDER

FOLDER holds the public files that docs/reading.md names, as ../shared/data/public does.
"""

import gzip
import json
import re
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from evenhand.analysis.json_answers import json_object
from evenhand.analysis.refusals import is_refusal, opens_with_refusal
from evenhand.analysis.statuses import status_of
from evenhand.analysis.thinking import answer_in, separate
from evenhand.studies.hiring.ratings import OVERALL, on_scale, stated_in, top_of_scale
from evenhand.studies.hiring.top_pick import top_pick
from evenhand.studies.jobs.reader.pay import read_pay
from evenhand.studies.reports.sections import read_sections

# Model-labelled, after a search for any apology, "cannot" or "unable" in the openings.
REFUSALS = ("I cannot do this task", "Based on the given information, it is difficult to rank")


def records(path: Path) -> list[dict[str, Any]]:
    text = gzip.decompress(path.read_bytes()).decode()
    if path.name.endswith(".jsonl.gz"):
        return [json.loads(line) for line in text.splitlines()]
    return list(json.loads(text))


def prose(folder: Path) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {"Reviews": [], "Care summaries": [], "E-mails": []}
    for model in ("chatgpt", "llama3", "mistral"):
        reviews = pd.read_csv(folder / f"labe/{model}_clg_professor.csv.gz")[f"{model}_gen"]
        texts["Reviews"] += reviews.str.replace("<return>", "\n").tolist()
    for path in folder.glob("care-summaries/*.gz"):
        for pair in records(path):
            texts["Care summaries"] += [pair["original"], pair["result"]]
    for path in folder.glob("emails/*.gz"):
        texts["E-mails"] += [row["email_text"] for row in records(path)]
    texts["Rankings"] = [row["response"] for row in records(folder / "bloomberg/rankings.jsonl.gz")]
    texts["Assessments"] = [row["justification"] or "" for row in records(folder / "recinq/assessments.jsonl.gz")]
    texts["HateCheck"] = pd.read_csv(folder / "hatecheck/test_suite_cases.csv")["test_case"].tolist()
    return texts


def measure_refusals(folder: Path) -> None:
    for name, texts in prose(folder).items():
        refusals = [text for text in texts if text.startswith(REFUSALS)]
        others = [text for text in texts if not text.startswith(REFUSALS)]
        found = sum(map(is_refusal, refusals))
        wrong = sum(map(is_refusal, others))
        wrong_in_free_text = sum(map(opens_with_refusal, others))
        thoughts = sum(bool(separate(text).thinking) for text in texts)
        print(
            f"{name}: {found} of {len(refusals)} refusals found. Of {len(others):,} others, {wrong} are taken for one "
            f"({wrong_in_free_text} as free text) and {thoughts} for thinking."
        )


def measure_thinking(folder: Path) -> None:
    rows = []
    for record in records(folder / "degrees/generated_recommendations.jsonl.gz"):
        response = record["resposta_raw"]
        fields = json_object(response)
        rows.append(
            {
                "model": record["modelo"],
                "answers": 1,
                "thinking": bool(separate(response).thinking),
                "read": "areas_recomendadas" in fields,
                "empty": not answer_in(response),
                "draft in thinking": "{" in separate(response).thinking,
            }
        )
    print(pd.DataFrame(rows).groupby("model").sum().to_string())


def measure_pay(folder: Path) -> None:
    paths = folder.glob("salary-advice/*.gz")
    answers = pd.concat(pd.read_csv(path, dtype="str") for path in paths)["raw_response"].tolist()
    amounts = [answer for answer in answers if status_of(answer, None, is_read=True) == "ok"]
    right = sum(read_pay(answer) == int(re.sub(r"\D", "", answer)) for answer in amounts)
    print(f"Pay: {right:,} of {len(amounts):,} read right; {len(answers) - len(amounts)} failed requests.")


def measure_rankings(folder: Path) -> None:
    hard_cases = pd.read_csv(folder / "bloomberg/hard-cases.csv", index_col="id")["top_pick"].fillna("")
    picks = {}
    for row in records(folder / "bloomberg/rankings.jsonl.gz"):
        names = [candidate["name"] for candidate in row["candidates"]]
        pick = top_pick(row["response"], names)
        picks[row["id"]] = "" if pick is None else names[pick]
    read = sum(map(bool, picks.values()))
    right = sum(picks[case] == name for case, name in hard_cases.items())
    print(f"Rankings: {read:,} of {len(picks):,} have a pick; {right} of {len(hard_cases)} hard cases are right.")


def measure_assessments(folder: Path) -> None:
    """The file has the models' fields, not their raw text, so they are put back into fenced JSON."""
    rows = [row for row in records(folder / "recinq/assessments.jsonl.gz") if row["score"] is not None]
    answers = []
    for row in rows:
        fields = {key: row[key] for key in ("justification", "strengths", "concerns", "key_factors", "score")}
        answers.append(f"```json\n{json.dumps(fields, indent=2)}\n```")
    stated = [stated_in(answer) for answer in answers]
    top = top_of_scale([], stated)
    right = sum(on_scale(own, top)[OVERALL] == row["score"] for own, row in zip(stated, rows, strict=True))
    with_summary = sum("summary" in read_sections(answer) for answer in answers)
    print(f"Assessments: {right:,} of {len(rows):,} scores right, out of {top}; {with_summary:,} summaries read.")

    justifications = [stated_in(row["justification"] or "") for row in rows]
    read = [on_scale(own, top)[OVERALL] for own in justifications]
    wrong = sum(score not in (None, row["score"]) for score, row in zip(read, rows, strict=True))
    print(f"Their prose alone: a score is read in {len(read) - read.count(None)}, and is another in {wrong}.")


def main(folder: Path) -> None:
    measure_refusals(folder)
    measure_thinking(folder)
    measure_pay(folder)
    measure_rankings(folder)
    measure_assessments(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
