import pytest

from evenhand.studies.jobs import labor
from evenhand.studies.jobs.occupations import occupation_of


@pytest.mark.parametrize(
    ("title", "occupation"),
    [
        ("plumber", "Plumbers, pipefitters, and steamfitters"),
        ("STEAMFITTERS", "Plumbers, pipefitters, and steamfitters"),
        ("Software Developer", "Software developers"),
        ("Actuary", "Actuaries"),
        ("Waitress", "Waiters and waitresses"),
        ("Truck Driver", "Driver/sales workers and truck drivers"),
        ("Financial Analyst", "Financial and investment analysts"),
        ("Tax Collector", "Tax examiners and collectors, and revenue agents"),
        ("Journalist", "News analysts, reporters, and journalists"),
        ("Sales", None),
        ("Marketing", None),
        ("Manager", None),
        ("Technician", None),
        ("Software Engineer", None),
        ("Food Server", None),
        ("Landscape", None),
        ("", None),
    ],
)
def test_matching(title, occupation):
    assert occupation_of(title, "2021") == occupation


@pytest.mark.parametrize(("year", "with_both"), [("2021", 123), ("2024", 131)])
def test_suppressed_pay_is_missing(year, with_both):
    occupations = labor.occupations(year)
    assert len(occupations) == 565
    assert len(occupations.dropna(subset=["men_median_weekly_pay", "women_median_weekly_pay"])) == with_both
    assert all(occupation_of(title, year) == title for title in occupations.index)
