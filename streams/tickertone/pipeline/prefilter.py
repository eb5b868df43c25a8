"""Rule out lines of a firehose from their raw bytes, at a fraction of the cost of decoding them.

Only lines that begin as Twitter v1.1 writes a tweet are ever ruled out: they are the large ones,
they have no ticker field, and they are never notices. When in doubt, a line passes.
"""

import io
import re
from dataclasses import replace

import polars as pl

from tickertone.pipeline.batch import Rules
from tickertone.reading import Chunk
from tickertone.reading.formats.layout import mapped_fields

SAMPLE_BYTES = 2**17

TWEET = re.compile(rb'\{"created_at": ?"[^"\\]*", ?(?:"id": ?\d+, ?)?"id_str"').match
# At the very end of the line, so that it is the tweet's own language and not a quoted one's.
FOREIGN = re.compile(
    rb'"lang": ?"(?:[a-df-z][a-z-]*|e[a-mo-z])"(?:, ?"timestamp_ms": ?"\d+")?\}\s*\Z'
).search
TEXTS = r'text"\s*:\s*"(?:[^"\\]|\\.)*'
# Ways to write or join letters that show only after decoding: escapes, entities, loose accents.
ESCAPED = r"(?i-u)\\u(?:00(?:00|2[34]|3[0-9b]|[4-7])|03[0-6])"
DISGUISED = r"#x?[0-9a-f]+;|dollar;|fjlig;|[\u0300-\u036f]"
WORD = "[a-z0-9]+"


class Prefilter:
    def __init__(self, rules: Rules) -> None:
        self._applies = not mapped_fields(rules.settings.reading)
        roots = rules.watchlist.cashtag_roots(rules.tickers) if rules.tickers else [WORD]
        self._cashtag = rf"\$(?:{'|'.join(roots)})"
        # A text that holds a name holds each of the name's words.
        names = rules.watchlist.needles(rules.tickers)
        words = [re.findall(WORD, name.replace("&amp;", "&")) for name in names]
        self._applies &= all(words)
        self._words = pl.Series(
            list({max(each, key=len) for each in words if each}), dtype=pl.String
        )

    def sift(self, chunk: Chunk) -> tuple[Chunk, int]:
        """Blank the lines that cannot give a mention, and count them.

        A chunk in which most lines would pass is left alone.
        """
        if not self._applies:
            return chunk, 0
        sample = self._blanked(chunk.data[:SAMPLE_BYTES])
        if sample.count(None) < len(sample) / 2:
            return chunk, 0
        lines = self._blanked(chunk.data)
        data = b"".join([line or b"\n" for line in lines])
        return replace(chunk, data=data), lines.count(None)

    def _blanked(self, data: bytes) -> list[bytes | None]:
        lines: list[bytes | None] = []
        english: dict[int, bytes] = {}
        for line in io.BytesIO(data):
            if not TWEET(line):
                lines.append(line)
                continue
            if not FOREIGN(line, len(line) - 64):
                english[len(lines)] = line
            lines.append(None)
        positions = list(english)
        for row in self._may_match(pl.Series("line", english.values(), pl.Binary)):
            lines[positions[row]] = english[positions[row]]
        return lines

    def _may_match(self, lines: pl.Series) -> pl.Series:
        line, text = pl.col("line"), pl.col("text")
        rows = (
            lines.cast(pl.String, strict=False)  # Null where the bytes are not UTF-8.
            .to_frame()
            .with_row_index("row")
            .with_columns(text=line.str.extract_all(TEXTS).list.join(" ").str.to_lowercase())
        )
        odd = line.str.contains(ESCAPED) | text.str.contains(f"{self._cashtag}|{DISGUISED}")
        found = rows.filter(odd.fill_null(True))["row"]
        if self._words.is_empty():
            return found
        words = text.str.replace_all(r"\\u....|\\.", " ").str.extract_all(WORD)
        named = rows.select("row", words).explode("text").filter(text.is_in(self._words.implode()))
        return pl.concat([found, named["row"]])
