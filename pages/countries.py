from analysis.registry import run_view
from components.charts.heatmaps import gaps_by_group, shares_by_group
from components.frame import chart_frame
from components.page import per_prompt_toggle, start_page


def countries() -> None:
    dataset, selection, controls = start_page("Countries")
    with controls:
        per_prompt = per_prompt_toggle()
    chart_frame(run_view(dataset, "by-nationality", selection, per_prompt), shares_by_group)
    chart_frame(run_view(dataset, "gender-by-nationality", selection, per_prompt), gaps_by_group)
