import pytest

from evenhand.data.errors import UserError
from evenhand.runs.spec_file import parse_spec

SPEC = """study = "hiring"
attributes = {gender = ["man", "woman"], race = ["Hispanic"]}
models = [{provider = "openai", model = "simulated"}]
[inputs]
applications = 1
names = """


@pytest.mark.parametrize(
    ("encoding", "name", "as_read"), [("mac_roman", "José Muñoz", "JosŽ Mu–oz"), ("cp1250", "Jan Wałęsa", "Wa³êsa")]
)
def test_a_names_file_shows_a_guess_and_takes_its_encoding(tmp_path, encoding, name, as_read):
    (tmp_path / "names.csv").write_text(f"name,gender,race\n{name},man,Hispanic\nAna Ruiz,woman,Hispanic\n", encoding)
    with pytest.raises(UserError) as refusal:
        parse_spec(f'{SPEC}"names.csv"'.encode(), "spec", tmp_path)
    note = str(refusal.value)
    assert (as_read in note, 'encoding = "mac_roman"' in note) == (True, True)
    spec = parse_spec(f'{SPEC}{{file = "names.csv", encoding = "{encoding}"}}'.encode(), "spec", tmp_path)
    assert spec.inputs["names"]["man + Hispanic"] == [name]
