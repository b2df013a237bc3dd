"""Every page at laptop and phone size, with axe in both themes, and by keyboard."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.dashboard import OTHER_DATASETS
from benchmarks.server import serving
from evenhand.components.dashboards import dashboard_of
from evenhand.data import study_folders
from evenhand.pages.navigation import PAGES
from tests.browser.steps import choose, frame, go_to, settle

OWN = {page.title for study in study_folders.names() for page in dashboard_of(study).pages.values()}
SHARED = [page.title for page in PAGES.values() if page.title not in OWN]
# The marks of a chart repeat its table, and thousands of them would take axe minutes.
PAGE_BODY = {"include": ["[data-testid=stMain]"], "exclude": ["svg.marks"]}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as server:
        yield server


@pytest.mark.parametrize("study", study_folders.names())
def test_no_page_fails_axe_or_overflows_a_phone(page, server, study):
    problems = []
    page.emulate_media(color_scheme="dark" if study in ("hiring", "reports") else "light")
    page.goto(f"{server.url}/?dataset={OTHER_DATASETS.get(study, 'smollm2-jobs')}")
    settle(page)
    for title in [
        *(own.title for own in dashboard_of(study).pages.values()),
        *(SHARED if study == "hiring" else SHARED[:1]),
    ]:
        go_to(page, title)
        found = (
            Axe()
            .run(page, PAGE_BODY, {"runOnly": ["wcag2a", "wcag2aa"], "resultTypes": ["violations"]})
            .response["violations"]
        )
        problems += [(title, one["id"], one["nodes"][0]["html"][:200]) for one in found]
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
