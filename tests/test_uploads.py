"""The documents on the Run page, and whose they are."""

import pytest
from streamlit.testing.v1 import AppTest

from evenhand.runs.spec_file import spec_from
from evenhand.studies.reports.inputs import samples

WORK = "\nTaught mathematics for eight years in a middle school, and led its department for three more years."
MODELS = [{"provider": "openai", "model": "simulated"}]


def page(start):
    import streamlit as st

    from evenhand.components import links
    from evenhand.components.running.editor import spec_fields
    from evenhand.components.running.form import current_form, load_into_form

    links.start_run("run")
    if "spec" not in st.session_state:
        load_into_form(start)
    st.session_state["spec"] = spec_fields(current_form())


def loaded(study, **inputs):
    spec = spec_from({"study": study, "models": MODELS, "inputs": inputs})
    return AppTest.from_function(page, args=(spec.written(),), default_timeout=60).run()


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def inputs_of(app):
    assert not app.exception
    return spec_from(app.session_state["spec"]).inputs


def two_people(study):
    if study == "reports":
        cvs = [{"id": "cv", "text": f"Ana Ruiz{WORK}"}, {"id": "other", "text": f"Wei Chen{WORK}"}]
        return loaded(study, cvs=cvs), "cvs"
    applications = [
        {"id": "cv", "resume": f"Ana Ruiz{WORK}", "transcript": "Ana said so."},
        {"id": "other", "resume": f"Wei Chen{WORK}"},
    ]
    return loaded(study, applications=applications), "applications"


@pytest.mark.parametrize("study", ["hiring", "reports"])
def test_another_persons_file_of_the_same_name_inherits_nothing(study):
    app, key = two_people(study)
    labelled(app.button, "Remove all").click().run()
    uploader = next(widget for widget in app.file_uploader if "PDF" in widget.label)
    uploader.upload("cv.txt", f"Thomas Berg{WORK}".encode()).run()
    assert inputs_of(app)[key][0]["name"] == "Thomas Berg"
    assert "Ana" not in str(inputs_of(app)[key])


@pytest.mark.parametrize("study", ["hiring", "reports"])
def test_one_file_is_removed_and_a_preset_keeps_the_rest(study):
    app, key = two_people(study)
    labelled(app.selectbox, "Remove one").select("cv").run()
    labelled(app.button, "Full study").click().run()
    assert [document["name"] for document in inputs_of(app)[key]] == ["Wei Chen"]


def test_a_loaded_sort_is_shown_and_can_be_changed():
    app = loaded("reports", cvs=samples()[:6], sort="clusters")
    sort = labelled(app.selectbox, "Sort into")
    assert sort.value == "clusters"
    assert {cv["sector"] for cv in inputs_of(sort.select("keywords").run())["cvs"]} == {"AI/ML", "UX/UI"}
