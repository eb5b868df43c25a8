"""Turn texts into pieces of token ids that fit a model."""

import math
from itertools import pairwise
from pathlib import Path

import orjson
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

# How byte-level models split words. A tokenizer.json states it; a bare vocab.json implies it.
BYTE_LEVEL_WORDS = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


class Splitter:
    """Cuts a text that is longer than `limit` tokens into even pieces, and drops none of it."""

    def __init__(self, folder: Path, limit: int) -> None:
        tokenizer = _read_tokenizer(folder)
        tokenizer.padding = tokenizer.truncation = None
        self.tokenizer = tokenizer.compile()
        wrapped = self.tokenizer.encode("a").ids
        [bare] = self._encode(["a"])
        start = wrapped.index(bare[0])
        self.before, self.after = wrapped[:start], wrapped[start + len(bare) :]
        self.room = limit - len(self.before) - len(self.after)

    def pieces(self, texts: list[str]) -> list[tuple[int, list[int]]]:
        """Each piece's ids, beside the position of its text. Every text has at least one."""
        pieces = []
        for row, ids in enumerate(self._encode(texts)):
            count = max(1, math.ceil(len(ids) / self.room))
            for start, end in pairwise(len(ids) * cut // count for cut in range(count + 1)):
                pieces.append((row, self.before + ids[start:end] + self.after))
        return pieces

    def _encode(self, texts: list[str]) -> list[list[int]]:
        """A "[SEP]" that someone typed is read as text."""
        encodings = self.tokenizer.encode_batch(
            texts, add_special_tokens=False, encode_special_tokens=True
        )
        return [each.ids for each in encodings]


def _read_tokenizer(folder: Path) -> Tokenizer:
    if (folder / "tokenizer.json").is_file():
        return Tokenizer.from_file(folder / "tokenizer.json")
    if (folder / "vocab.txt").is_file():
        stated = folder / "tokenizer_config.json"
        options = orjson.loads(stated.read_bytes()) if stated.is_file() else {}
        tokenizer = Tokenizer(models.WordPiece(folder / "vocab.txt"))
        tokenizer.normalizer = normalizers.BertNormalizer(
            lowercase=options.get("do_lower_case", True), strip_accents=options.get("strip_accents")
        )
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        return _wrapping(tokenizer, "[CLS]", "[SEP]")
    if (folder / "merges.txt").is_file():
        tokenizer = Tokenizer(
            models.BPE(folder / "vocab.json", folder / "merges.txt", byte_level=True)
        )
        tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(BYTE_LEVEL_WORDS))
        return _wrapping(tokenizer, "<s>", "</s>")
    raise ValueError("it has no tokenizer.json, vocab.txt or merges.txt")


def _wrapping(tokenizer: Tokenizer, first: str, last: str) -> Tokenizer:
    ids = tokenizer.compile().get_vocab()
    tokenizer.post_processor = processors.TemplateProcessing(
        [{"ids": [ids[first]]}, {"seq": "A"}, {"ids": [ids[last]]}]
    )
    return tokenizer
