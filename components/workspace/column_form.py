"""Saying what a file's columns are."""

import streamlit as st

from evenhand.analysis.importing import columns
from evenhand.analysis.importing.dimensions import Choices
from evenhand.analysis.importing.importer import Importer, StudyTable
from evenhand.data.files.table import RawTable

_SHARED = {
    "response": "The model's text",
    "model": "Model",
    "prompt": "Which wording was used",
    "condition": "Condition",
    "id": "Id of the row",
}


def column_choices(importer: Importer, table: RawTable, key: str) -> Choices:
    headings = list(table.cells)
    file = StudyTable.of(table, Choices(), importer.columns)
    recognised = columns.recognised(file.rest(), {})
    proposal = {ours: [heading] for ours, heading in recognised.items()} | file.own
    places, mapping = st.columns(4), {}
    for place, (ours, label) in enumerate((importer.labels | _SHARED).items()):
        most = None if ours in importer.may_be_several else 1
        picked = places[place % 4].multiselect(
            label,
            headings,
            proposal.get(ours),
            max_selections=most,
            placeholder="None",
            select_all=False,
            key=f"{key}-{ours}",
        )
        mapping[ours] = "+".join(picked)
    if not mapping["prompt"] or mapping["prompt"] == recognised.get("prompt"):
        del mapping["prompt"]
    attributes = {recognised[name]: name for name in columns.attributes_in(recognised)}
    people, named = st.columns([3, 1])
    chosen = people.multiselect(
        "Columns that say who it is about",
        headings,
        list(attributes),
        placeholder="None",
        select_all=False,
        key=f"{key}-who",
    )
    model = "" if mapping["model"] else named.text_input("Or the model's name", key=f"{key}-named", max_chars=100)
    # A column that is given another meaning here must not keep the one that its name suggests.
    unused = {
        ours: ""
        for ours, found in file.own.items()
        if ours not in mapping and found[0] in "+".join(mapping.values()).split("+")
    }
    who = dict.fromkeys(attributes.values(), "") | {
        attributes.get(heading) or columns.attribute_name(heading): heading for heading in chosen
    }
    return Choices(unused | mapping | who, model=model)
