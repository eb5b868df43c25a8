"""Our word classes, with their inflections spelt out."""

import re
import tomllib
from pathlib import Path

WRITTEN = Path(__file__).with_name("written")


def forms(entry: str) -> list[str]:
    """Spell out an entry of `lexicon.toml`.

    >>> forms("rally+"), forms("dip++")
    (['rally', 'rallies', 'rallied', 'rallying'], ['dip', 'dips', 'dipped', 'dipping'])
    """
    base = entry.rstrip("+*")
    if base == entry:
        return [base]
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", base)
    plural = stem + ("es" if re.search(r"(s|x|ch|sh)$", stem) else "s")
    if entry.endswith("*"):
        return [base, plural]
    doubled = base[-1] if entry.endswith("++") else ""
    past = stem.removesuffix("e") + doubled + "ed"
    return [base, plural, past, base.removesuffix("e") + doubled + "ing"]


def word_classes() -> dict[str, set[str]]:
    classes = tomllib.loads((WRITTEN / "lexicon.toml").read_text(encoding="utf-8"))
    return {
        name: {form for entry in entries.split() for form in forms(entry)}
        for name, entries in classes.items()
    }
