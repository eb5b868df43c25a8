"""The ways of writing a company's name, and what each needs before it counts."""

import string
from collections.abc import Iterator
from typing import NamedTuple

from tickertone.settings.companies import Company

WORD_BYTES = (string.ascii_letters + string.digits + "$@_&\0").encode()
FOLD = bytes(byte if byte in WORD_BYTES else ord(" ") for byte in range(256)).lower()
VARIANTS = {" & ": (" and ", "&"), "-": (" ", ""), ",": ("",), ".": ("",), "'": ("’", "")}
LEGAL_FORMS = (" inc", " corp", " corporation", " incorporated", " co", " ltd", " plc", " llc")


class Name(NamedTuple):
    """A company's claim on one spelling. Its bytes are folded."""

    ticker: str
    kind: str
    """The field of `Company` that it came from."""
    initials: bool
    """Whether every letter must be a capital, as in UPS."""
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
    """The lower-case ways in which people write a name.

    >>> sorted(spellings("Coca-Cola"))
    ['coca cola', 'coca-cola', 'cocacola']
    """
    name = " ".join(name.lower().replace("’", "'").split()).removesuffix(".")
    forms = {name}
    for old, new in VARIANTS.items():
        if old in name:
            forms |= {form.replace(old, each) for form in forms for each in new}
    return forms | {form.replace("&", "&amp;") for form in forms} if "&" in name else forms


def names_of(ticker: str, company: Company) -> Iterator[tuple[str, Name]]:
    """Each spelling of each of a company's names."""
    context = frozenset(map(fold, (f"${ticker}", *company.context)))
    exceptions = [
        b" %s " % fold(form) for phrase in company.not_names for form in spellings(phrase)
    ]
    for kind in ("names", "ambiguous_names", "common_names"):
        for written in getattr(company, kind):
            forms, initials = spellings(written), len(written) <= 3 and written.isupper()
            if kind == "names":  # As in #HomeDepot; but Z Inc is not zinc.
                forms |= {each.replace(" ", "") for each in forms if not each.endswith(LEGAL_FORMS)}
            for form in forms:
                yield form, Name(ticker, kind, initials, context, *_neighbours(form, exceptions))


def _neighbours(
    spelling: str, exceptions: list[bytes]
) -> tuple[tuple[bytes, ...], tuple[bytes, ...]]:
    """What comes before the name in each exception, or after it in those that it starts."""
    if not exceptions:
        return (), ()
    word = b" %s " % fold(spelling)
    sides = [each.partition(word) for each in exceptions if word in each]
    return (
        tuple(left + b" " for left, _, _ in sides if left),
        tuple(b" " + right for left, _, right in sides if right and not left),
    )
