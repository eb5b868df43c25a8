"""The vocabulary, and what is known of each word, so that words unseen in training still count."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from tickertone.scorers.tone import tokens
from training.tone.lexicon import WRITTEN, word_classes

MEANING = "sentence-transformers/all-mpnet-base-v2"
FEELING = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
FACES = map(chr, [*range(0x1F600, 0x1F645), *range(0x1F910, 0x1F930)])


def vocabulary(labelled: Iterable[str], unlabelled: Iterable[str]) -> list[str]:
    """The words that recur in the texts, ours, and the whole words that the encoders know."""
    ours = [path.read_text(encoding="utf-8") for path in WRITTEN.glob("*.txt")]
    pieces = AutoTokenizer.from_pretrained(FEELING).get_vocab()
    words = {piece for piece in pieces if piece.isascii() and piece.isalpha()}
    words |= _recurring(labelled, 2) | _recurring(unlabelled, 5) | _recurring(ours, 1)
    return sorted(words.union(FACES, [tokens.UNKNOWN], *word_classes().values()))


def _recurring(texts: Iterable[str], times: int) -> set[str]:
    chunks = (chunk for text in set(texts) for chunk in tokens.chunks(text))
    counts = Counter(word for chunk in chunks for _, word in tokens.tokens(chunk))
    return {word for word, count in counts.items() if count >= times}


def pretrained(words: list[str]) -> Tensor:
    return torch.cat(
        [_reduce(_encode(MEANING, words), 256), _reduce(_encode(FEELING, words), 16)], 1
    )


def classes(words: list[str]) -> Tensor:
    """Which of our word classes each word is in, on a scale that stands out from `pretrained`."""
    members = word_classes().values()
    return 4.0 * torch.tensor([[word in each for each in members] for word in words])


@torch.inference_mode()
def _encode(name: str, words: list[str]) -> Tensor:
    """Each word's mean hidden state. An emoji is read by its Unicode name."""
    texts = [unicodedata.name(w, w) if len(w) == 1 and not w.isascii() else w for w in words]
    pieces = AutoTokenizer.from_pretrained(name)([text.strip("<>") for text in texts])["input_ids"]
    model = AutoModel.from_pretrained(name, dtype=torch.bfloat16)
    vectors = torch.empty(len(words), model.config.hidden_size)
    by_length = sorted(range(len(words)), key=lambda i: len(pieces[i]))
    for _, rows in groupby(by_length, key=lambda i: len(pieces[i])):
        for batch in torch.tensor(list(rows)).split(256):
            states = model(torch.tensor([pieces[i] for i in batch])).last_hidden_state
            vectors[batch] = states.float().mean(1)
    return vectors


def _reduce(vectors: Tensor, size: int) -> Tensor:
    """The principal components, half whitened."""
    centred = vectors - vectors.mean(0)
    variances, axes = torch.linalg.eigh(centred.T @ centred / len(centred))
    components: Tensor = centred @ axes[:, -size:] / variances[-size:] ** 0.25
    return components / components.std() / 2
