from evenhand.components.charts.gaps import job_type_gaps
from evenhand.components.charts.levels import shares_by_prompt
from evenhand.components.charts.titles import title_map, type_contents
from evenhand.components.frame import chart_frame
from evenhand.components.page import per_prompt_toggle, start_page


def job_types() -> None:
    chosen, controls = start_page("Job types")
    with controls:
        per_prompt = per_prompt_toggle()
    chart_frame(chosen.view("gender-gap", per_prompt), job_type_gaps)
    chart_frame(chosen.view("job-types"), shares_by_prompt)
    chart_frame(chosen.view("title-map"), title_map)
    chart_frame(chosen.view("job-type-contents"), type_contents)
