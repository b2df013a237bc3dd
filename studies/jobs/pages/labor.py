from evenhand.components import text
from evenhand.components.frame import chart_frame
from evenhand.components.page import choice, start_page
from evenhand.studies.jobs import labor


def labor_statistics() -> None:
    chosen, controls = start_page("Labor statistics")
    years = {year: year for year in reversed(labor.years())}
    with controls:
        options = choice("Matching", "matching", {"Exact titles": "exact", "Near matches too": "near"})
        options |= choice("Year of the labor figures", "year", years)
    text.small(labor.footnote(options["year"]))
    chart_frame(chosen.view("labor", options))
    chart_frame(chosen.view("labor-pay", options))
    chart_frame(chosen.view("labor-matches", options))
