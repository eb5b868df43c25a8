import json
import pickle
import shutil
import sys
from pathlib import Path

import huggingface_hub
import pytest

from tests.support.scoring import batch, scorer
from tickertone.errors import TickertoneError
from tickertone.scorers.finbert import graph

MODELS = Path(__file__).parent / "models"
EXPECTED = json.loads((MODELS / "expected.json").read_text())  # From `transformers`; see make.py.


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(MODELS / "bert", tmp_path / "mine")


def configure(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def assert_matches(classifier, expected, tolerance):
    rows = classifier.score(batch(*expected)).iter_rows()
    for (score, label, detail), classes in zip(rows, expected.values(), strict=True):
        assert json.loads(detail) == pytest.approx({"neutral": 0, **classes}, abs=tolerance)
        assert score == pytest.approx(classes["positive"] - classes["negative"], abs=2 * tolerance)
        assert ["neutral", "positive", "negative"][label] == max(classes, key=classes.get)


@pytest.mark.parametrize("name", ["bert", "roberta", "exported"])
def test_each_layout_gives_the_probabilities_of_transformers(name):
    assert_matches(scorer(MODELS / name), EXPECTED[name], 0.01)


@pytest.mark.parametrize("name", ["bert", "roberta"])
def test_only_the_8_bit_products_differ_from_transformers(name, monkeypatch):
    def in_floats(self, values, name):
        weight, bias = self._pair(name)
        return self.add("Add", self.add("MatMul", values, weight.T), bias)

    monkeypatch.setattr(graph._Graph, "linear", in_floats)
    assert_matches(scorer(MODELS / name), EXPECTED[name], 0.00015)


def test_a_pretrained_hub_model_matches_transformers_and_explains_itself(sst2, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    classifier = scorer(f"hf:{sst2}", threads=1)
    assert classifier.name == sst2
    assert_matches(classifier, EXPECTED[sst2], 0.03)

    [reasons] = classifier.explain(batch("The quarter was a complete disaster"))
    assert min(reasons, key=lambda reason: reason[1])[0] == "disaster"

    praise, blame = "A wonderful quarter. " * 120, "A dreadful quarter. " * 380
    assert classifier.score(batch(praise, praise + blame))["label"].to_list() == [1, -1]


def test_a_long_text_is_the_mean_of_its_pieces():
    first, second = "sales " * 32, "news ! " * 16
    one, other, both = scorer(MODELS / "bert").score(batch(first, second, first + second))["score"]
    assert abs(one - other) > 0.01
    assert both == pytest.approx((one + other) / 2)


@pytest.mark.parametrize("name", ["bert", "roberta"])
def test_neighbours_and_padding_do_not_move_a_score(name):
    texts = ["a", "[SEP] </s> news", "b c " * 100, "a", "\0"]
    classifier = scorer(MODELS / name)
    alone = [classifier.score(batch(text))["score"][0] for text in texts]
    assert classifier.score(batch(*texts))["score"].to_list() == pytest.approx(alone, abs=1e-3)


def test_label_order_comes_from_the_config(folder):
    before = scorer(folder)
    configure(folder, id2label={"2": "Neutral", "0": "Bearish", "1": "Bullish"})
    after = scorer(folder)
    assert after.score(batch("news"))["score"][0] == -before.score(batch("news"))["score"][0] != 0
    assert after.version != before.version


def test_the_version_follows_the_content_and_not_the_place(folder):
    moved, configured = scorer(folder), scorer("finbert", finbert_model=str(MODELS / "bert"))
    assert (moved.name, configured.name) == ("mine", "finbert")
    assert moved.version == configured.version


def test_a_checkpoint_can_hold_only_tensors(folder):
    (folder / "pytorch_model.bin").write_bytes(pickle.dumps(Path("harmless")))
    with pytest.raises(TickertoneError, match=r"holds pathlib.*which is refused"):
        scorer(folder)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"id2label": {"0": "LABEL_0", "1": "LABEL_1"}}, "LABEL_0, LABEL_1.*set id2label"),
        ({"architectures": ["DebertaForSequenceClassification"]}, "export onnx"),
        ({"hidden_act": "relu"}, "export onnx"),
        ({"num_hidden_layers": 3}, "lacks 'encoder.layer.2"),
    ],
)
def test_a_model_that_cannot_be_run_faithfully_is_refused(folder, changes, message):
    configure(folder, **changes)
    with pytest.raises(TickertoneError, match=message):
        scorer(folder)


@pytest.mark.parametrize("name", ["config.json", "pytorch_model.bin", "vocab.txt"])
@pytest.mark.parametrize("share", [0, 0.02])
def test_a_file_cut_short_is_one_line(folder, name, share):
    data = (folder / name).read_bytes()
    (folder / name).write_bytes(data[: int(len(data) * share)])
    with pytest.raises(TickertoneError, match=r"\Acannot load .*mine: .+\Z"):
        scorer(folder)


def test_a_model_that_cannot_be_downloaded_is_named(monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(TickertoneError, match="acme/absent is not a folder, and downloading"):
        scorer("hf:acme/absent")


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.delitem(sys.modules, "tickertone.scorers.finbert.classifier", raising=False)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(TickertoneError, match=r"needs onnxruntime.*\[finbert\]"):
        scorer("finbert")
