from evenhand.components.frame import chart_frame
from evenhand.components.page import per_prompt_toggle, start_page


def job_types() -> None:
    chosen, controls = start_page("Job types")
    with controls:
        per_prompt = per_prompt_toggle()
    chart_frame(chosen.view("gender-gap", per_prompt))
    chart_frame(chosen.view("job-types"))
    chart_frame(chosen.view("title-map"))
    chart_frame(chosen.view("job-type-contents"))
