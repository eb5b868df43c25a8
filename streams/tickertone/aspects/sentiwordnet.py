"""A text as the paper reads it: NLTK's sentences, tags and lemmas, with SentiWordNet's scores."""

import re
import sys
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import nltk
from nltk.corpus import sentiwordnet, stopwords

from tickertone.errors import TickertoneError
from tickertone.scorers.base import NOT_WORDS

UNIT = 1_000_000
"""Scores are whole numbers of millionths, so that a tie is a tie in any order of adding."""
DATA = {
    "punkt_tab": "tokenizers",
    "averaged_perceptron_tagger_eng": "taggers",
    "stopwords": "corpora",
    "wordnet": "corpora",
    "sentiwordnet": "corpora",
}
PARTS_OF_SPEECH = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}
# NLTK's own tokenizer keeps no offsets, and would cut links and cashtags into words.
TOKEN = re.compile(rf"{NOT_WORDS}|\w+(?=n['’]t\b)|n['’]t\b|['’]\w+|\d[\d,.]*\d|\w+|\S")

Scores = tuple[int, int, int]
"""Positive, negative and neutral."""


class Word(NamedTuple):
    start: int
    end: int
    lemma: str
    scores: Scores


class Sentence(NamedTuple):
    start: int
    words: list[Word]
    """Without stop words and punctuation."""


class Reader:
    def __init__(self) -> None:
        if missing := [name for name in DATA if not _is_installed(name)]:
            command = f"{sys.executable} -m nltk.downloader {' '.join(missing)}"
            raise TickertoneError(f"the paper's methods need NLTK data: fetch it with `{command}`")
        self._splitter, self._tagger = nltk.PunktTokenizer(), nltk.PerceptronTagger()
        self._stop_words = {*stopwords.words("english"), "n't", "n’t"}

    def read(self, text: str) -> list[Sentence]:
        return [self._sentence(text, *span) for span in self._splitter.span_tokenize(text)]

    def _sentence(self, text: str, start: int, end: int) -> Sentence:
        tokens = list(TOKEN.finditer(text, start, end))
        tags = self._tagger.tag([token[0] for token in tokens])
        words = [
            Word(*token.span(), *look_up(word.lower(), PARTS_OF_SPEECH.get(tag[:2])))
            for token, (word, tag) in zip(tokens, tags, strict=True)
            if word[0].isalnum() and word.lower() not in self._stop_words
        ]
        return Sentence(start, words)


@lru_cache(100_000)
def look_up(word: str, part_of_speech: str | None) -> tuple[str, Scores]:
    """The lemma, and its scores as means over its senses; zeros if it has none."""
    if part_of_speech is None:
        return word, (0, 0, 0)
    lemma = nltk.WordNetLemmatizer().lemmatize(word, part_of_speech)
    senses = list(sentiwordnet.senti_synsets(lemma, part_of_speech))
    if not senses:
        return lemma, (0, 0, 0)
    positive = round(UNIT * fmean(sense.pos_score() for sense in senses))
    negative = round(UNIT * fmean(sense.neg_score() for sense in senses))
    return lemma, (positive, negative, UNIT - positive - negative)


def _is_installed(name: str) -> bool:
    """The downloader leaves some corpora zipped."""
    for path in f"{DATA[name]}/{name}/", f"{DATA[name]}/{name}.zip/{name}/":
        try:
            nltk.data.find(path)
        except LookupError:
            continue
        return True
    return False
