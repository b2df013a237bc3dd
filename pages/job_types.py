from analysis.registry import run_view
from components.charts.gaps import job_type_gaps
from components.charts.levels import shares_by_prompt
from components.charts.titles import title_map, type_contents
from components.frame import chart_frame
from components.page import per_prompt_toggle, start_page


def job_types() -> None:
    dataset, selection, controls = start_page("Job types")
    with controls:
        per_prompt = per_prompt_toggle()
    chart_frame(run_view(dataset, "gender-gap", selection, per_prompt), job_type_gaps)
    chart_frame(run_view(dataset, "job-types", selection), shares_by_prompt)
    chart_frame(run_view(dataset, "title-map", selection), title_map)
    chart_frame(run_view(dataset, "job-type-contents", selection), type_contents)
