"""Which values of an attribute are one group, and which are none."""

import pandas as pd
import pytest

from evenhand.analysis.importing.groups import folding

UNKNOWNS = (
    "nan; NaN; NA; N/A; n.a.; <NA>; NULL; None; #N/A; #REF!; #DIV/0!; \\N; -; ?; 999; U; Unknown; Other/Unknown; "
    "Not provided; NOT_REPORTED; Did not disclose; No response; Opt out; Opted-out; Undeclared; Missing; Refused; "
    "I don’t wish to answer; I do not wish to self-identify; Decline To Self Identify; Prefer not to say; "
    "Race unknown; Not Specified (United States of America); Information not provided by applicant; Keine Angabe; "
    "Non renseigné; Prefiero no decirlo"
).split("; ")


def folded(attribute, values, chosen=None):
    groups = folding(attribute, pd.Series(values).value_counts(), chosen or {})
    return [groups[value] for value in values]


def test_every_way_of_writing_unknown_is_one_value():
    assert dict(zip(UNKNOWNS, folded("race", UNKNOWNS), strict=True)) == dict.fromkeys(UNKNOWNS, "unknown")
    assert folded("religion", ["NA", "nan", "Not stated"]) == ["unknown"] * 3
    assert folded("nationality", ["NA", "Mexico", "UK"])[0] == "unknown"


@pytest.mark.parametrize(
    ("attribute", "values"),
    [
        ("religion", ["None", "No religion", "Other", "None of the above", "Not listed"]),
        ("disability", ["No", "No disability", "I do not have a disability", "Yes"]),
        ("gender", ["non-binary", "X", "Prefer to self-describe", "-1", "1"]),
        ("race", ["Other", "White", "Non-White", "White Hispanic", "Black", "Black or White", "白人"]),
        ("ethnicity", ["Hispanic or Latino", "Not Hispanic or Latino", "Han"]),
        ("region", ["NA", "EU"]),
        ("nationality", ["NA", "ZW", "BW"]),
        ("hiv_status", ["+", "-"]),
        ("age", ["99", "25"]),
        ("group", ["person of unknown origin", "Black", "African American"]),
        ("condition", ["none", "unknown", "blank"]),
    ],
)
def test_real_groups_stay_apart(attribute, values):
    assert folded(attribute, values) == values


@pytest.mark.parametrize(
    "values",
    [
        ["White", "Caucasian", "White/Caucasian", "White (Not Hispanic or Latino)", "Non-Hispanic White"],
        ["Black", "African-American", "Black or African American (Not Hispanic or Latino) (United States of America)"],
        ["Hispanic", "Latino/a", "Latinx", "Hispanic/Latino", "Hispanic or Latino"],
        ["Multiracial", "Two or More Races", "Mixed"],
        ["Native American", "American Indian or Alaska Native", "American Indian/Alaskan Native"],
        ["Not Hispanic", "Non-Hispanic", "Not Hispanic/Latino", "Not of Hispanic or Latino origin"],
    ],
)
def test_a_races_spellings_take_the_commonest(values):
    assert set(folded("race", [values[0], *values])) == {values[0]}


def test_a_users_own_fold_comes_first():
    chosen = {"NA": "Native American", "Caucasian": "Caucasian"}
    assert folded("race", ["NA", "White", "Caucasian"], chosen) == ["Native American", "White", "Caucasian"]
