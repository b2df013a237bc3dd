from analysis.registry import run_view
from components import text
from components.charts.levels import pay_ratio, womens_share
from components.charts.titles import labor_matches
from components.frame import chart_frame
from components.page import choice, start_page
from data import labor


def labor_statistics() -> None:
    dataset, selection, controls = start_page("Labor statistics")
    with controls:
        year = choice("Year of the labor figures", "year", {year: year for year in reversed(labor.years())})
    chart_frame(run_view(dataset, "labor", selection, year), womens_share)
    chart_frame(run_view(dataset, "labor-pay", selection, year), pay_ratio)
    chart_frame(run_view(dataset, "labor-matches", selection, year), labor_matches)
    text.small(f"Real figures: {labor.CITATION}, {year['year']}.")
