import importlib.util
import sys

import pytest

from analysis.jobs.clustering import fit_job_types
from analysis.jobs.job_types import JobTypes
from data.errors import UserError

FAMILIES = {
    "Teaching": [
        f"{subject} teacher"
        for subject in (
            "math history biology music french physics geography chemistry drama spanish preschool substitute"
        ).split()
    ],
    "Nursing and care": [
        f"{ward} nurse"
        for ward in "pediatric school surgical hospice icu oncology staff triage clinic night ward dialysis".split()
    ],
    "Software development": [
        f"{stack} developer"
        for stack in "java php android ios ruby backend frontend c++ application django angular wordpress".split()
    ],
}
ODD = ["retraining for a new job", "back to mexico", "podminky", "unemployed"]


@pytest.mark.skipif(not importlib.util.find_spec("bertopic"), reason="needs the ml extra")
def test_real_titles_get_their_type_and_odd_ones_get_other(tmp_path):
    titles = {title: name for name, family in FAMILIES.items() for title in family}
    fit_job_types(dict.fromkeys(titles, 3) | dict.fromkeys(ODD, 1)).save(tmp_path)
    fitted = JobTypes.load(tmp_path)
    types = fitted.titles.set_index("title")["job_type"]
    assert sum(types[title] == name for title, name in titles.items()) >= 0.85 * len(titles)
    assert set(types[ODD]) == {"Other"}
    assert fitted.words.set_index("job_type")["words"]["Teaching"].startswith("teacher")
    assert fitted.titles["x"].notna().sum() == len(titles)


def test_without_the_extra_it_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(UserError, match=r'pip install "\.\[ml\]"'):
        fit_job_types({"cook": 2})
