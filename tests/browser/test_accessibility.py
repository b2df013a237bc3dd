"""Every page at laptop and phone size, with axe in both themes, and by keyboard."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.dashboard import OTHER_DATASETS
from evenhand.data import study_folders
from evenhand.pages.navigation import PAGES
from tests.browser.steps import choose, frame, go_to, settle, titles_of

# The marks of a chart repeat its table, and thousands of them would take axe minutes.
PAGE_BODY = {"include": ["[data-testid=stMain]"], "exclude": ["svg.marks"]}
AXE_OPTIONS = {"runOnly": ["wcag2a", "wcag2aa"], "resultTypes": ["violations"]}


def titles_to_visit(study):
    """The pages that all studies share are visited with one study only."""
    if study != "jobs":
        return [*titles_of(study), "Findings"]
    of_studies = set()
    for name in study_folders.names():
        of_studies.update(titles_of(name))
    shared = [page.title for page in PAGES.values() if page.title not in of_studies]
    return titles_of(study) + shared


CHARTS_ON = {
    "Findings": 6,
    "Check a claim": 1,
    "Words": 4,
    "Job types": 4,
    "Countries": 2,
    "Salaries": 4,
    "Labor": 3,
    "Compare": 2,
    "Answers": 0,
    "Methods": 0,
}


def expect_the_bundled_charts(page, title):
    expect(page.locator('[data-testid="stVegaLiteChart"] svg.marks')).to_have_count(CHARTS_ON[title])
    words = page.get_by_test_id("stMain").inner_text()
    assert "small models" in words
    assert "96 tokens" in words
    assert not re.search(r"\bnan\b|Traceback", words, re.IGNORECASE)
    assert page.locator(".katex").count() == 0


@pytest.mark.parametrize("study", study_folders.names())
def test_every_page_draws_passes_axe_and_fits_a_phone(page, server, study):
    problems = []
    page.emulate_media(color_scheme="dark" if study in ("hiring", "reports") else "light")
    page.goto(f"{server.url}/?dataset={OTHER_DATASETS.get(study, 'smollm2-jobs')}")
    settle(page)
    for title in titles_to_visit(study):
        go_to(page, title)
        if study == "jobs" and title in CHARTS_ON:
            expect_the_bundled_charts(page, title)
        results = Axe().run(page, PAGE_BODY, AXE_OPTIONS)
        for violation in results.response["violations"]:
            problems.append((title, violation["id"], violation["nodes"][0]["html"][:200]))
        expect(page.get_by_test_id("stException")).to_have_count(0)
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function(
        "() => { const main = document.querySelector('[data-testid=stMain]'); return main.scrollWidth <= 390 }"
    )
    assert problems == []


def test_a_charts_table_and_pin_are_reached_by_keyboard(page, server):
    page.goto(f"{server.url}/rankings")
    settle(page)
    pin = frame(page, "rankings").get_by_role("button", name="Pin")
    for _ in range(60):
        page.keyboard.press("Tab")
        if pin.evaluate("button => button === document.activeElement"):
            break
    page.keyboard.press("Enter")
    expect(pin).to_contain_text("Pinned")
    settle(page)
    frame(page, "rankings").get_by_role("tab", name="Chart").press("ArrowRight")
    expect(frame(page, "rankings").get_by_test_id("stDataFrame")).to_be_visible()


def test_a_plot_keeps_its_width_on_a_phone_and_studies_keep_their_own_thresholds(page, server):
    page.goto(f"{server.url}/groups")
    expect(frame(page, "over-threshold")).to_be_visible()
    choose(page, "dataset", "smollm2-hiring")
    go_to(page, "Effects")
    expect(frame(page, "threshold-effects")).to_contain_text("above the median")
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => Math.abs(document.querySelector('svg.marks').clientWidth - 860) < 30")
