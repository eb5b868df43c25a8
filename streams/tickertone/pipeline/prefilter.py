"""Rule out lines of a firehose from their raw bytes, at a fraction of the cost of decoding them.

Only lines that begin as Twitter v1.1 writes a tweet are ever ruled out: they are the large ones,
they have no ticker field, and they are never notices. When in doubt, a line passes.
"""

import re
from dataclasses import replace

import polars as pl
from ahocorasick_rs import BytesAhoCorasick

from tickertone.pipeline.batch import Rules
from tickertone.reading import Chunk, PostTable
from tickertone.reading.formats.layout import mapped_fields

SAMPLE_LINES = 50

TWEET = r'(?-u)^\{"created_at": ?"[\w :+-]*", ?(?:"id": ?\d+, ?)?"id_str"'
# At the very end of the line, so that it is the tweet's own language and not a quoted one's.
FOREIGN = (
    r'(?-u)"lang": ?"(?:[a-df-z][a-z](?:-[a-z]+)?|e[a-mo-z]|und)"'
    r'(?:, ?"timestamp_ms": ?"\d+")?\}\s*\z'
)
# The start of an escape or an entity that may stand for a dollar sign.
DOLLAR = r"u002[46]|&[#d\\]"
TEXTS = r'text"\s*:\s*"(?:[^"\\]|\\.)*'
# Ways to write or join letters that show only after decoding: escapes, entities, loose accents.
ESCAPED = r"u0(?:0(?:00|2[34]|3[0-9bB]|[4-7])|3[0-6])"
DISGUISED = r"#x?[0-9a-f]+;|dollar;|fjlig;|[\u0300-\u036f]"
WORD = "[a-z0-9]+"
ONLY_WORDS = bytes(byte if re.match(WORD, chr(byte)) else ord(" ") for byte in range(256))


class Prefilter:
    def __init__(self, rules: Rules) -> None:
        roots = rules.watchlist.cashtag_roots(rules.tickers) if rules.tickers else [WORD]
        self._cashtag = rf"\$(?:{'|'.join(roots)})"
        # A text that holds a name holds each of the name's words.
        names = rules.watchlist.needles(rules.tickers)
        words = [re.findall(WORD, name.replace("&amp;", "&")) for name in names]
        longest = {f" {max(each, key=len)} ".encode() for each in words if each}
        self._words = BytesAhoCorasick(longest) if longest else None
        self._applies = all(words) and not mapped_fields(rules.settings.reading)

    def pays(self, chunk: Chunk) -> bool:
        """Whether it would rule out most of a sample of the lines."""
        if isinstance(chunk.lines, PostTable):
            return False
        sample = replace(chunk, lines=chunk.lines[:: len(chunk.lines) // SAMPLE_LINES + 1])
        return self.sift(sample)[1] > len(sample.lines) / 2

    def sift(self, chunk: Chunk) -> tuple[Chunk, int]:
        """Blank the lines that cannot give a mention, and count them."""
        if not self._applies or isinstance(chunk.lines, PostTable):
            return chunk, 0
        try:
            lines = pl.Series(list(chunk.lines), dtype=pl.Binary).cast(pl.String)
        except pl.exceptions.ComputeError:  # Some line is not UTF-8.
            return chunk, 0
        tweets = lines.str.contains(TWEET).fill_null(False)
        rows = (tweets & ~lines.str.contains(FOREIGN)).arg_true()
        if not self._words:
            english = lines[rows].str
            rows = rows.filter(english.contains("$", literal=True) | english.contains(DOLLAR))
        skipped = tweets.scatter(rows.filter(self._may_match(lines[rows])), False)
        pairs = zip(chunk.lines, skipped.to_list(), strict=True)
        left = [b"\n" if skip else line for line, skip in pairs]
        return replace(chunk, lines=left), int(skipped.sum())

    def _may_match(self, lines: pl.Series) -> pl.Series:
        texts = lines.str.extract_all(TEXTS).list.join(" ").str.to_lowercase()
        found = lines.str.contains(ESCAPED) | texts.str.contains(f"{self._cashtag}|{DISGUISED}")
        if not self._words:
            return found
        texts = texts.str.replace_all(r"\\u....|\\.", " ")
        words = (b" %s " % texts.str.join(" ").cast(pl.Binary).item()).translate(ONLY_WORDS)
        hits = self._words.find_matches_as_indexes(words, overlapping=True)
        starts = pl.Series([start for _, start, _ in hits], dtype=pl.UInt32)
        ends = (texts.str.len_bytes() + 1).cum_sum()
        return found.scatter(ends.search_sorted(starts, side="right"), True)
