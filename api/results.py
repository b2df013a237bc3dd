"""A view's result, as a Python program gets it."""

from dataclasses import dataclass
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from evenhand.analysis.registry import run_view
from evenhand.analysis.result import Result
from evenhand.analysis.selection import ARM
from evenhand.api import citing
from evenhand.api.publishing import USUAL_WIDTH
from evenhand.data.errors import UserError

if TYPE_CHECKING:
    import altair

_ROWS_SHOWN = 10


@dataclass(frozen=True, repr=False)
class ViewResult(Result):
    """`headline` and `detail` say it in words, a line for each model. `table` has the numbers.

    Quote them with `warning`, `caveats` and `source`.
    """

    def chart(self, name: str | None = None) -> "altair.LayerChart | altair.VConcatChart":
        """The dashboard's chart, with its headline and source. Each model gets one, below the last.

        `name` chooses among the charts of a view that has several.
        """
        import altair

        from evenhand.charts import pictures
        from evenhand.charts.catalog import drawn

        if self.table.empty:
            raise UserError(self.headline)
        specs = [pictures.standalone(drawn(part, name), part) for part in by_model(self)]
        chart_type = altair.LayerChart if len(specs) == 1 else altair.VConcatChart
        # Altair checks the schema when the chart is shown or saved.
        return chart_type.from_dict(pictures.stacked(specs), validate=False)

    def publish(
        self,
        folder: str | PathLike[str],
        *,
        width: int = USUAL_WIDTH,
        title: str = "",
        source: str = "",
        chart: str | None = None,
        with_cvs: bool = False,
        replace: bool = False,
    ) -> "ViewResult":
        """Writes all that it takes to print, check and repeat the claim. Gives the result that was published.

        Of a list of findings, that is the first. `width` is in pixels, and `title` and `source` go on the chart.
        """
        from evenhand.api.publishing.figure import Look
        from evenhand.api.publishing.folder import write_folder

        published = write_folder(self, Path(folder), Look(width, title, source, chart), with_cvs, replace)
        return ViewResult(**vars(published))

    def citation(self, bibtex: bool = False) -> str:
        """A reference that names the data's revision, and the versions of Evenhand and of its method."""
        return citing.bibtex(self) if bibtex else citing.reference(self)

    def __repr__(self) -> str:
        return "\n".join([self.headline, self.table.to_string(max_rows=_ROWS_SHOWN, max_cols=12), *self.small_print()])

    def _repr_html_(self) -> str:
        stories = [f"<p><b>{escape(story.headline)}</b> {escape(story.detail)}</p>" for story in self.stories]
        table = self.table.to_html(max_rows=_ROWS_SHOWN)
        return f"{''.join(stories)}{table}<p><small>{escape(' '.join(self.small_print()))}</small></p>"


def by_model(result: Result) -> list[Result]:
    """A result for each of its stories."""
    if len(result.stories) == 1 or result.table.empty:
        return [result]
    request = result.request
    columns = [column for column in ARM if column in result.table]
    parts = []
    for arm in result.table[columns].drop_duplicates().to_dict("records"):
        selection = request.selection.replacing({column: [value] for column, value in arm.items()})
        parts.append(run_view(request.dataset, result.view.name, selection, dict(request.options)))
    return parts
