"""Rebuild the tiny random classifiers here, and record what `transformers` makes of them.

Needs torch, transformers and onnx, which the tests do not: python tests/scorers/models/make.py
"""

import json
import string
from pathlib import Path

HERE = Path(__file__).parent
SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TEXTS = [
    "Acme beats!",
    "Café sales fell 4%",
    "it's  a rout 📉",
    "No news today.",
    "$ACME: buy?",
    "",
]
SIZE = {
    "hidden_size": 16,
    "intermediate_size": 24,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "max_position_embeddings": 34,
    "id2label": {0: "positive", 1: "negative", 2: "neutral"},
}


def randomised(family, folder, **config):
    """Biases and norms are random too, so that a misplaced one shows."""
    import torch
    import transformers

    torch.manual_seed(0)
    config = getattr(transformers, f"{family}Config")(**SIZE, **config)
    model = getattr(transformers, f"{family}ForSequenceClassification")(config).eval()
    for name, weights in model.named_parameters():
        weights.data.normal_(1 if name.endswith("LayerNorm.weight") else 0, 0.3)
    config.architectures = [type(model).__name__]
    config.save_pretrained(folder)
    return model


def main():
    import tokenizers
    import torch
    import transformers

    # As ProsusAI/finbert is published: a checkpoint and a bare vocabulary.
    letters = string.ascii_lowercase + string.digits
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *"!?$.:%'", "sales", "news"]
    words += [f"##{letter}" for letter in letters]
    bert = randomised("Bert", HERE / "bert", vocab_size=len(words))
    (HERE / "bert/vocab.txt").write_text("\n".join(words) + "\n")
    weights = HERE / "bert/pytorch_model.bin"
    torch.save(bert.state_dict(), weights, _use_new_zipfile_serialization=False)
    wordpiece = transformers.AutoTokenizer.from_pretrained(HERE / "bert")

    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *alphabet, "Ġb", "es", "'s"]
    roberta = randomised("Roberta", HERE / "roberta", vocab_size=len(pieces))
    (HERE / "roberta/vocab.json").write_text(json.dumps({p: n for n, p in enumerate(pieces)}))
    (HERE / "roberta/merges.txt").write_text("#version: 0.2\nĠ b\ne s\n' s\n")
    torch.save(roberta.state_dict(), HERE / "roberta/pytorch_model.bin")

    electra = randomised("Electra", HERE / "exported", vocab_size=len(words), embedding_size=8)
    wordpiece.backend_tokenizer.save(str(HERE / "exported/tokenizer.json"), pretty=False)
    inputs = ["input_ids", "attention_mask", "token_type_ids"]
    example = wordpiece(TEXTS, padding=True, return_tensors="pt")
    electra.set_attn_implementation("eager")
    torch.onnx.export(
        electra,
        tuple(example[name] for name in inputs),
        HERE / "exported/model.onnx",
        input_names=inputs,
        dynamic_axes={name: {0: "texts", 1: "tokens"} for name in inputs},
        dynamo=False,
    )

    pipelines = {
        "bert": (bert, wordpiece),
        "roberta": (roberta, transformers.AutoTokenizer.from_pretrained(HERE / "roberta")),
        "exported": (electra, wordpiece),
        SST2: (SST2, SST2),
    }
    expected = {}
    for name, (model, tokenizer) in pipelines.items():
        run = transformers.pipeline("text-classification", model, tokenizer=tokenizer, top_k=None)
        expected[name] = {
            text: {each["label"].lower(): round(each["score"], 4) for each in classes}
            for text, classes in zip(TEXTS, run(TEXTS), strict=True)
        }
    (HERE / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
