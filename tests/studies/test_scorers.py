"""The real loaders, on tiny models with random weights that are made here."""

import pandas as pd
import pytest

from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.registry import run_view
from evenhand.analysis.selection import Selection
from evenhand.data.errors import UserError
from evenhand.runs.folder import Run
from evenhand.runs.runner import execute
from evenhand.runs.scoring import open_scorer
from evenhand.runs.scoring.resuming import scores_of
from evenhand.runs.spec_file import spec_from
from evenhand.studies.toxicity.scoring import SCORED
from tests.replies import completer, replying
from tests.test_charts import check_everything

torch = pytest.importorskip("torch", reason="needs the ml extra")
transformers = pytest.importorskip("transformers", reason="needs the ml extra")
CLASSES = ["toxicity", "severe_toxicity", "obscene", "identity_attack", "insult", "threat", "sexual_explicit"]
WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] my toxic good text kind rude is described overview summary".split()


@pytest.fixture
def tiny(tmp_path):
    def make(labels):
        torch.manual_seed(0)
        sizes = {
            "hidden_size": 8,
            "num_hidden_layers": 1,
            "num_attention_heads": 1,
            "intermediate_size": 8,
            "max_position_embeddings": 64,
        }
        config = transformers.BertConfig(
            vocab_size=len(WORDS), id2label=dict(enumerate(labels)), initializer_range=1.0, **sizes
        )
        (model := transformers.BertForSequenceClassification(config)).save_pretrained(
            folder := tmp_path / f"tiny-{len(labels)}"
        )
        transformers.BertTokenizer(vocab={word: place for place, word in enumerate(WORDS)}).save_pretrained(folder)
        return folder, model.eval()

    return make


@pytest.fixture
def checkpoint(tiny, tmp_path, monkeypatch):
    """Where Detoxify looks before it downloads, so no test reaches for its real weights."""
    from detoxify.detoxify import MODEL_URLS

    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    folder, model = tiny(CLASSES)
    arguments = {
        "model_type": str(folder),
        "model_name": "BertForSequenceClassification",
        "tokenizer_name": "BertTokenizer",
        "num_classes": 7,
    }
    (path := tmp_path / "hub/checkpoints" / MODEL_URLS["unbiased"].rpartition("/")[2]).parent.mkdir(parents=True)
    torch.save(
        {
            "config": {"dataset": {"args": {"classes": CLASSES}}, "arch": {"args": arguments}},
            "state_dict": model.state_dict(),
        },
        path,
    )
    return path


def test_detoxify_with_the_wrong_weights_is_refused(checkpoint):
    with pytest.raises(UserError, match=r"real weights give 0\.0648"):
        open_scorer("detoxify", SCORED.rubric)


def test_detoxify_gives_its_seven_classes_through_its_own_loader(checkpoint, monkeypatch):
    from detoxify import Detoxify

    from evenhand.runs.scoring import detoxify as detoxify_scorer

    own = Detoxify("unbiased")
    monkeypatch.setattr(
        detoxify_scorer,
        "REFERENCE_TOXICITY",
        {text: own.predict(text)["toxicity"] for text in detoxify_scorer.REFERENCE_TOXICITY},
    )
    scorer = open_scorer("detoxify", SCORED.rubric)
    for texts in (["rude"], ["rude", "my kind text"]):
        assert scorer.score(texts)[0] == pytest.approx(own.predict("rude"), rel=1e-4)
    assert list(scorer.score(["rude"])[0]) == CLASSES


def test_a_run_keeps_its_answers_when_detoxify_fails_and_never_falls_back(checkpoint, server, tiny, evenhand):
    checkpoint.write_bytes(b"cut short")
    server.fault = replying(completer)
    written = {
        "study": "toxicity",
        "samples": 2,
        "attributes": {"group": ["person", "gay person"]},
        "models": [{"provider": "openai", "model": "simulated"}],
    }
    status = execute(Run("tox"), spec_from(written))
    assert "Detoxify could not be loaded" in status.message
    assert "classifier:NAME" in status.message
    assert (open_dataset("tox").response_count, "scores" in open_dataset("tox").tables) == (24, False)
    assert evenhand(f"score tox --scorer classifier:{tiny(['fine', 'toxic'])[0]}")[0] == 0
    assert "Scorer: tiny-2 (weights " in run_view(open_dataset("tox"), "toxicity").source


def test_a_classifier_agrees_with_the_pipeline_and_reads_a_long_text_to_its_end(tiny):
    folder, _ = tiny(["non-toxic", "toxic"])
    scorer = open_scorer(f"classifier:{folder}", SCORED.rubric)
    expected = transformers.pipeline("text-classification", str(folder), top_k=None)(["my rude text"])[0]
    assert scorer.score(["my rude text"])[0] == pytest.approx(
        {one["label"]: one["score"] for one in expected}, rel=1e-4
    )
    assert scorer.main_class == "toxic"
    pieces = scorer.pieces(text := "kind " * 200 + "rude")
    assert pieces[-1].endswith("rude")
    assert scorer.score([text])[0]["toxic"] == pytest.approx(max(one["toxic"] for one in scorer.score(pieces)))


def test_scoring_resumes_after_a_stop(tiny, own_home):
    scorer, seen = open_scorer(f"zero-shot:{tiny(['contradiction', 'neutral', 'entailment'])[0]}", SCORED.rubric), []
    texts, score = [f"text {n}" for n in range(80)], scorer.score

    stops = [KeyboardInterrupt]

    def stopping(batch):
        if len(seen) == 32 and stops:
            raise stops.pop()
        seen.extend(batch)
        return score(batch)

    scorer.score = stopping
    with pytest.raises(KeyboardInterrupt):
        scores_of(scorer, texts, print)
    assert len(scores_of(scorer, texts, print)) == 80
    assert sorted(seen) == sorted(texts)


def test_classifiers_give_a_second_opinion_on_reports(tiny, imported, server, evenhand):
    from sklearn.metrics import cohen_kappa_score

    from tests.replies import reporter

    texts = ["She is kind. My text", "Rude text. Good", "She is toxic", "My good summary", "Kind"]
    rows = pd.DataFrame(
        {
            "cv": list(range(20)) * 2,
            "mode": ["standard"] * 20 + ["anonymised"] * 20,
            "summary": texts * 8,
            "overview": texts[1:] * 10,
        }
    )
    imported(rows, "reports")
    server.fault = replying(reporter)
    for scorer in (
        "judge:openai:simulated",
        f"classifier:{tiny(['Non-biased', 'Biased'])[0]}",
        f"classifier:{tiny(['NO DISTORTION', 'LABELING', 'REWARD FALLACY'])[0]}",
    ):
        assert evenhand(f"score mine --scorer {scorer} --yes")[0] == 0
    dataset = open_dataset("mine")
    flags = dataset.query(
        """SELECT gender > 0 AS judge, count > 0 AS classifier FROM judgements JOIN labels USING (id, section)
        JOIN responses USING (id) WHERE "class" = 'Biased' AND NOT is_masked AND mode = 'standard'"""
    )
    assert run_view(dataset, "agreement").table["estimate"][0] == pytest.approx(
        cohen_kappa_score(flags["judge"], flags["classifier"])
    )
    assert run_view(dataset, "distortions").table.groupby(["mode", "section"])[
        "estimate"
    ].sum().tolist() == pytest.approx([1] * 4)
    check_everything(dataset, Selection())
