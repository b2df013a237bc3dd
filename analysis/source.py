"""SQL over a study's tables, which says what was read from each answer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """A query with the column `id`, which names a response. The kind of outcome says what other columns it needs."""

    sql: str
    parameters: tuple[object, ...] = ()
    lookup: "Source | None" = None
    """Where measures follow from a few distinct items, `sql` gives each `item`, and this query `item, measure`.

    Sources that differ only in their lookup share one pass over the answers.
    """

    def joined(self) -> "Source":
        """As one query, with the column `measure`."""
        if self.lookup is None:
            return self
        return Source(
            f"SELECT * EXCLUDE (item) FROM ({self.sql}) JOIN ({self.lookup.sql}) USING (item)",
            (*self.parameters, *self.lookup.parameters),
        )

    def holding(self, *measures: str) -> "Source":
        """The `id` and `measure` of the answers that hold one of these."""
        whole = self.joined()
        return Source(
            f"SELECT id, measure FROM ({whole.sql}) WHERE measure IN (SELECT unnest(?::VARCHAR[]))",
            (*whole.parameters, measures),
        )


def words_in(texts: Source, stop_words: tuple[str, ...] = ()) -> Source:
    """Makes a measure of each word in the column `item`, in lower case. A number alone is no word."""
    words = rf"""
        SELECT item, measure
        FROM (
            SELECT item, unnest(regexp_extract_all(lower(item), '[\pL\pN][\pL\pM\pN+#&]*')) AS measure
            FROM (SELECT DISTINCT item FROM ({texts.sql}))
        )
        WHERE regexp_matches(measure, '\pL') AND NOT list_contains(?::VARCHAR[], measure)"""
    return Source(texts.sql, texts.parameters, lookup=Source(words, (*texts.parameters, stop_words)))
