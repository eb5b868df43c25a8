"""The ways of writing a company's name, and what each needs before it counts."""

import re
import string
from collections.abc import Iterator
from typing import NamedTuple

from tickertone.settings.companies import Company

WORD_BYTES = (string.ascii_letters + string.digits + "$@_&\0").encode()
FOLD = bytes(byte if byte in WORD_BYTES else ord(" ") for byte in range(256)).lower()
VARIANTS = {" & ": (" and ", "&"), "-": (" ",), ",": ("",), ".": ("",), "'": ("’", "")}
PUNCTUATION = re.compile(r"[ ,.'-]")


class Name(NamedTuple):
    """A company's claim on one spelling. Its bytes are folded."""

    ticker: str
    kind: str
    """The field of `Company` that it came from."""
    context: frozenset[bytes]
    not_after: tuple[bytes, ...]
    not_before: tuple[bytes, ...]


def fold(text: str) -> bytes:
    """Lower case, with a space for each byte that ends a word, so that offsets are kept.

    Handles and cashtags keep their sign, and so never look like a name.

    >>> fold("@Acme's $ACME: R&D")
    b'@acme s $acme  r&d'
    """
    return text.encode().translate(FOLD)


def spellings(name: str) -> set[str]:
    """The lower-case ways in which people write a name, hashtags included.

    >>> sorted(spellings("Coca-Cola"))
    ['coca cola', 'coca-cola', 'cocacola']
    """
    name = " ".join(name.lower().replace("’", "'").split()).removesuffix(".")
    forms = {name}
    for old, new in VARIANTS.items():
        if old in name:
            forms |= {form.replace(old, each) for form in forms for each in new}
    forms.add(PUNCTUATION.sub("", name))
    return forms | {form.replace("&", "&amp;") for form in forms if "&" in form}


def names_of(ticker: str, company: Company) -> Iterator[tuple[str, Name]]:
    """Each spelling of each of a company's names."""
    context = frozenset(map(fold, (f"${ticker}", *company.context)))
    exceptions = [
        b" %s " % fold(form) for phrase in company.not_names for form in spellings(phrase)
    ]
    for kind in ("names", "ambiguous_names", "common_names"):
        for written in getattr(company, kind):
            for spelling in spellings(written):
                word = b" %s " % fold(spelling)
                sides = [each.partition(word) for each in exceptions if word in each]
                not_after = tuple(left + b" " for left, _, _ in sides if left)
                not_before = tuple(b" " + right for left, _, right in sides if right and not left)
                yield spelling, Name(ticker, kind, context, not_after, not_before)
