"""The vocabulary, and what is known of each word, so that words unseen in training still count."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

import numpy as np
import polars as pl
import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from tickertone.scorers.tone.tokens import KINDS, tokenize
from training.tone.lexicon import WRITTEN, word_classes
from training.tone.teacher import Teacher

MEANING = "sentence-transformers/all-mpnet-base-v2"
FACES = map(chr, [*range(0x1F600, 0x1F645), *range(0x1F910, 0x1F930)])


def vocabulary(labelled: Iterable[str], unlabelled: Iterable[str]) -> list[str]:
    """List the words that recur in the texts, ours, and the whole words that the encoder knows."""
    ours = [path.read_text(encoding="utf-8") for path in WRITTEN.glob("*.txt")]
    pieces = AutoTokenizer.from_pretrained(MEANING).get_vocab()
    words = {piece for piece in pieces if piece.isascii() and piece.isalpha()}
    words |= _recurring(labelled, 2) | _recurring(unlabelled, 5) | _recurring(ours, 1)
    return [*KINDS, *sorted(words.union(FACES, *word_classes().values()))]


def _recurring(texts: Iterable[str], times: int) -> set[str]:
    """Accented words are left out, since the scorer reads them without their accents."""
    found = tokenize(pl.Series(list(set(texts))))
    written = found.written(np.flatnonzero(found.kinds == 0))
    counts = Counter(word.lower().replace("’", "'").replace("n't", "nt") for word in written)
    plain = {word for word in counts if word.isascii() or unicodedata.category(word[0])[0] == "S"}
    return {word for word in plain if counts[word] >= times}


def pretrained(words: list[str], teacher: Teacher) -> Tensor:
    """Describe each word by its meaning, and by what the teacher makes of it alone.

    An emoji is read by its Unicode name.
    """
    texts = [unicodedata.name(w[0], w).lower() if not w.isascii() else w.strip("<>") for w in words]
    tones = teacher.states(pl.Series(texts))
    return torch.cat([_reduce(_encode(texts), 256), _reduce(tones, 48)], 1)


def classes(words: list[str]) -> Tensor:
    """Which of our word classes each word is in, on a scale that stands out from `pretrained`."""
    members = word_classes().values()
    return 4.0 * torch.tensor([[word in each for each in members] for word in words])


@torch.inference_mode()
def _encode(words: list[str]) -> Tensor:
    """Return each word's mean hidden state."""
    pieces = AutoTokenizer.from_pretrained(MEANING)(words)["input_ids"]
    model = AutoModel.from_pretrained(MEANING, dtype=torch.bfloat16)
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
