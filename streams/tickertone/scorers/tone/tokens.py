"""Text to tokens, and tokens to the words that the vocabulary lists."""

import polars as pl

TOKEN = "|".join(
    [
        r"(?:https?://|www\.|pic\.twitter\.com/)\S+",
        r"(?:RT )?@[A-Za-z0-9_]+:?",
        r"\$(?:[A-Za-z][A-Za-z0-9]*|[0-9]+\.[A-Z]{1,2})(?:[.=-][A-Z]{1,4}(?-u:\b))*",
        r"<[A-Za-z0-9.=]+>|\[n[A-Z0-9]+\]",  # Reuters' instrument and story codes
        r"(?:(?-u:\B)[-+−–])?[$€£]?\.?[0-9]+(?:[.,][0-9]+)*(?: ?%|[cCpP](?-u:\b))?",
        r"(?:[A-Z]\.){2,}|(?:Inc|Corp|Co|Ltd|Rs|[Vv]s|[Ee]st|Mr|No)\.",
        r"\p{L}+(?:['’][tT](?-u:\b))?|['’](?:s|m|d|re|ve|ll)(?-u:\b)",
        r":-?[()]|[.!?]+|\n\s*|[,;:&|—–]|(?-u:\B)-+(?-u:\B)|[\p{So}↑↓]",
    ]
)

UNKNOWN = "<unknown>"
COMPANY = "<company>"
SKIPPED = "<skipped>"
SENTENCE_ENDS = [".", "!", "?", "...", "<line>"]

# The first pattern that a lower-cased token matches names it.
KINDS = {
    r"^(https?://|www\.|pic\.twitter)": "<link>",
    r"^(rt @|<|\[)": SKIPPED,
    r"^@": "<user>",
    r"^\$([a-z]|[0-9]+\.[a-z])": COMPANY,
    r"^[-−–].*[0-9]": "<minus>",
    r"^\+": "<plus>",
    r"%$": "<percent>",
    r"[0-9]c$": "<call>",
    r"[0-9]p$": "<put>",
    r"^[$€£]": "<money>",
    r"^(19|20)[0-9]{2}$": "<year>",
    r"[0-9]": "<number>",
    r"^\n": "<line>",
    r"^[.!]*\?": "?",
    r"^\.*!": "!",
    r"^\.\.": "...",
    r"^[-—–|]": "-",
}


def split(text: pl.Expr) -> pl.Expr:
    """A list of tokens as written. Quotes, brackets and `#` are dropped."""
    return text.str.extract_all(TOKEN)


def word(token: pl.Expr) -> pl.Expr:
    """The vocabulary's spelling of a token.

    >>> tokens = split(pl.lit("Don’t buy $ACME, -4.5%!!")).explode()
    >>> pl.select(word(tokens)).to_series().to_list()
    ['dont', 'buy', '<company>', ',', '<minus>', '!']
    """
    lower = token.str.to_lowercase()
    kinds = [pl.when(lower.str.contains(each)).then(pl.lit(name)) for each, name in KINDS.items()]
    return pl.coalesce(*kinds, lower.str.replace_many(["'t", "’t", "’"], ["t", "t", "'"]))


def amount(token: pl.Expr) -> pl.Expr:
    """The value of a number; null for any other token."""
    digits = token.str.strip_chars("+$€£% ").str.replace_all(",", "", literal=True)
    return digits.cast(pl.Float64, strict=False)
