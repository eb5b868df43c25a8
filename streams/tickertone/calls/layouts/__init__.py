"""Recognise a transcript's layout by its structure, and read it into a `Draft`."""

from tickertone.calls.layouts import motleyfool, own, seekingalpha, streetevents
from tickertone.calls.layouts.draft import Draft


def read_draft(text: str) -> Draft:
    opening = text.lstrip()[:1]
    if opening == "{":
        return own.read(text)
    if opening == "<":
        return motleyfool.read(text)
    if streetevents.recognises(text):
        return streetevents.read(text)
    return seekingalpha.read(text)
