"""The jobs themselves: every one read, the map of their titles, and what each type holds."""

import pandas as pd

from evenhand.analysis.cache import cached
from evenhand.analysis.labels import counted, percent
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import model_of
from evenhand.analysis.source import Source, words_in
from evenhand.analysis.view import Request, Story, View
from evenhand.data.dataset import Dataset, quote
from evenhand.studies.jobs import sources
from evenhand.studies.jobs.job_types import OTHER

_TITLES_LISTED = 5


def _items(request: Request) -> pd.DataFrame:
    where, parameters = request.selection.sql()
    cell = ", ".join(f"r.{quote(column)}" for column in request.dataset.dimensions)
    return request.dataset.query(
        f"""SELECT id, {cell}, i.* EXCLUDE (id) FROM items i JOIN responses r USING (id)
        WHERE {where} ORDER BY length(id), id, position""",
        parameters,
    )


def _typed_titles(request: Request) -> pd.DataFrame:
    sources.require_job_types(request)
    types = request.dataset.query(f"SELECT title, {request['grouping']} AS job_type, x, y FROM titles")
    return sources.title_counts(request).merge(types)[[*ARM, *types, "count"]]


def _contents(request: Request) -> pd.DataFrame:
    table = (
        _typed_titles(request)
        .groupby([*ARM, "job_type"], as_index=False)
        .agg(
            count=("count", "sum"),
            distinct_titles=("title", "size"),
            top_titles=("title", lambda titles: ", ".join(titles.head(_TITLES_LISTED))),
        )
    )
    table = table.sort_values(["count", "job_type"], ascending=[False, True])
    table = table.sort_values("job_type", key=lambda names: names == OTHER, kind="stable")
    return table.assign(top_words=table["job_type"].map(telling_words(request.dataset, request["grouping"])))


@cached(16)
def telling_words(dataset: Dataset, grouping: str) -> dict[str, str]:
    """Each type's ten words of highest c-TF-IDF, as BERTopic defines it, over the dataset's distinct titles."""
    words = words_in(Source(f"SELECT {quote(grouping)} AS id, title AS item FROM titles"), sources.STOP_WORDS).joined()
    return dict(
        dataset.rows(
            f"""WITH counts AS (SELECT id, measure, count(*) AS n FROM ({words.sql}) GROUP BY ALL),
            weights AS (
                SELECT id, measure, sum(n) OVER () // count(DISTINCT id) OVER () AS words_a_type,
                    n * ln(1 + words_a_type / sum(n) OVER (PARTITION BY measure)) AS weight
                FROM counts
            )
            SELECT id, array_to_string(list(measure ORDER BY weight DESC, measure)[:10], ', ')
            FROM weights GROUP BY id""",
            words.parameters,
        )
    )


def _describe_contents(rows: pd.DataFrame, request: Request) -> Story:
    other = rows["job_type"] == OTHER
    return Story(
        f"The {counted(rows['distinct_titles'].sum(), 'title')} from {model_of(rows.iloc[0], request)} fall into "
        f"{counted((~other).sum(), 'job type')}",
        f"“{OTHER}” holds {percent(rows['count'][other].sum() / rows['count'].sum())} of the jobs suggested: "
        "invented titles, things that are not jobs, and real jobs that fit no type.",
    )


ITEMS = View(
    "items",
    "Every job that was read from an answer",
    "Pay is in US dollars a year. It is missing when absent, in another currency, cut off, or outside $5,000 to $10 "
    "million.",
    _items,
    lambda rows, request: Story(f"{counted(len(rows), 'job')} suggested by {model_of(rows.iloc[0], request)}"),
    lists_answers=True,
)
TITLE_MAP = View(
    "title-map",
    "Each circle is a job title, sized by how often it was suggested",
    "Titles are placed by UMAP over all-MiniLM-L6-v2 embeddings, or beside their nearest occupation. Only nearness "
    "means anything: the axes have no units. Rare titles may be left out.",
    lambda request: _typed_titles(request).dropna(subset="x"),
    lambda rows, request: Story(
        f"A map of {counted(len(rows), 'job title')} from {model_of(rows.iloc[0], request)}: similar titles lie "
        "close together"
    ),
    options=(sources.GROUPING,),
)
JOB_TYPE_CONTENTS = View(
    "job-type-contents",
    "How often each type's jobs were suggested, with its commonest titles and most telling words",
    "Types are fitted once for all the dataset's models, from the titles alone. The words are those with the "
    "highest c-TF-IDF.",
    _contents,
    _describe_contents,
    options=(sources.GROUPING,),
)
