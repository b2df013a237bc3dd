import pytest

from evenhand.analysis.labels import without_publisher


@pytest.mark.parametrize("name", ["GPT-4o 05/2024", "gpt-4o-05/2024", "Claude w/o system prompt", "llama-3/8b", "A/B"])
def test_a_slash_inside_a_name_stays(name):
    assert without_publisher(name) == name


@pytest.mark.parametrize("name", ["openai/gpt-4o", "accounts/x/models/gpt-4o", "/my models/gpt-4o", "./gpt-4o/gpt-4o"])
def test_a_publisher_or_a_folder_goes(name):
    assert without_publisher(name) == "gpt-4o"
