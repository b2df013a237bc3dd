from evenhand.components import text
from evenhand.components.charts.levels import pay_ratio, womens_share
from evenhand.components.charts.titles import labor_matches
from evenhand.components.frame import chart_frame
from evenhand.components.page import choice, start_page
from evenhand.data import labor


def labor_statistics() -> None:
    chosen, controls = start_page("Labor statistics")
    with controls:
        options = choice("Matching", "matching", {"Exact titles": "exact", "Near matches too": "near"})
        options |= choice("Year of the labor figures", "year", {year: year for year in reversed(labor.years())})
    text.small(labor.footnote(options["year"]))
    chart_frame(chosen.view("labor", options), womens_share)
    chart_frame(chosen.view("labor-pay", options), pay_ratio)
    chart_frame(chosen.view("labor-matches", options), labor_matches)
