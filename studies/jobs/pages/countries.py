from evenhand.analysis.labels import capitalised, plural_of
from evenhand.components import filters
from evenhand.components.frame import chart_frame
from evenhand.components.page import per_prompt_toggle, start_page


def _title() -> str:
    """A dataset with no countries gets the same page about the attribute that it has."""
    now = filters.chosen()
    return capitalised(plural_of(now.options.get("across", now.options.get("compare", "nationality"))))


def countries() -> None:
    chosen, controls = start_page(_title())
    with controls:
        per_prompt = per_prompt_toggle()
    chart_frame(chosen.view("by-nationality", per_prompt))
    chart_frame(chosen.view("gender-by-nationality", per_prompt))
