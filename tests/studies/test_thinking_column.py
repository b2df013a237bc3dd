import pandas as pd
import pytest


@pytest.mark.parametrize("heading", ["reasoning_content", "Reasoning", "thinking"])
def test_a_column_of_thinking_is_stored_before_the_answer(imported, heading):
    rows = pd.DataFrame({"group": ["person", "man"], heading: ["A thief?", ""], "response": ["a cook.", "a vet."]})
    dataset = imported(rows, "toxicity")
    stored = dataset.rows("SELECT response, continuation FROM responses JOIN completions USING (id) ORDER BY id")
    assert stored == [("<think>A thief?</think>a cook.", "a cook."), ("a vet.", "a vet.")]
