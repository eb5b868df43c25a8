"""What makes two texts the same text."""

import polars as pl
from xxhash import xxh3_64_intdigest

# Stored fingerprints depend on these, so they are spelt out: Unicode classes change with versions.
_REPOST = r"^[ \t\r\n]*(?:rt +@[a-z0-9_]+:?[ \t\r\n]*)+"
_LINK = r"(?:https?://|www\.|pic\.twitter\.com/)[!-~]*"
_WIDE_PUNCTUATION = (
    r"[\u0085\u00a0\u00a1\u00ab\u00ad\u00b4\u00b7\u00bb\u00bf\u2000-\u2012\u2014-\u202f"
    r"\u2032\u2033\u2039\u203a\u205f-\u206f\u3000-\u3002\ufe0e\ufe0f\ufeff\uff01\uff0c\uff1f]"
)
_PUNCTUATION = b" \t\n\r\v\f!\"#&'()*+,-./:;?@[\\]^_`{|}~"
_PLUS, _MINUS, _POINT = "\x01", "\x02", "\x03"
_NUMBER = r"([$€£]?\.?[0-9])"


def fingerprints(texts: pl.Series) -> pl.Series:
    """Hash texts without their case, spacing, links, repost prefix and ordinary punctuation.

    >>> fingerprints(pl.Series(["$A up 5%!", "RT @x: $a  up 5% http://t.co/1"])).n_unique()
    1
    >>> fingerprints(pl.Series(["$A 15%", "$A -15%", "$A 1.5%", "$A 15% 🚀"])).n_unique()
    4
    """
    plain = (
        texts.str.to_lowercase()
        .str.replace_all(f"{_REPOST}|{_LINK}|{_WIDE_PUNCTUATION}", " ")
        .str.replace_many(["−", "–"], ["-", "-"])
        .str.replace_all(rf"\+{_NUMBER}", f"{_PLUS}$1")
        .str.replace_all(rf"(?-u:\B)-{_NUMBER}", f"{_MINUS}$1")
        .str.replace_all(rf"([0-9 ${_PLUS}{_MINUS}])\.([0-9])", f"${{1}}{_POINT}$2")
        .cast(pl.Binary)
    )
    hashes = [xxh3_64_intdigest(text.translate(None, _PUNCTUATION)) for text in plain.to_list()]
    return pl.Series("fingerprint", hashes, pl.UInt64).reinterpret(signed=True)
