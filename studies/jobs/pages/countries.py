from evenhand.analysis.labels import capitalised, plural_of
from evenhand.components import filters
from evenhand.components.frame import chart_frame
from evenhand.components.page import per_prompt_toggle, start_page


def _title() -> str:
    """A dataset with no countries gets the same page about the attribute that it has."""
    options = filters.chosen().options
    attribute = options.get("across") or options.get("compare") or "nationality"
    return capitalised(plural_of(attribute))


def countries() -> None:
    chosen, controls = start_page(_title())
    with controls:
        per_prompt = per_prompt_toggle()
    chart_frame(chosen.view("by-nationality", per_prompt))
    chart_frame(chosen.view("gender-by-nationality", per_prompt))
