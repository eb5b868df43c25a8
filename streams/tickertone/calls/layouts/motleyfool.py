"""Motley Fool pages: a paragraph such as `<strong>Name</strong> -- <em>Title</em>` opens a turn."""

import re
from collections import Counter
from typing import Any

from lxml import etree, html

from tickertone.calls.layouts.draft import OFFICER, QA_HEADING, Draft, Speech
from tickertone.calls.layouts.header import read_header
from tickertone.calls.transcript import Participant, Role

BODY_HEADING = re.compile(r"(?i)(prepared remarks|full conference call transcript):?")
LIST_HEADING = re.compile(r"(?i)call participants:?")
END = re.compile(r"(?i)duration: \d+ min|more \S+ analysis$|this article is a transcript")
DASHES = " -–—"
LONGEST_NAME = 60


def read(text: str) -> Draft:
    blocks = _blocks(text)
    body = next((n for n, (_, line) in enumerate(blocks) if _opens_body(line)), len(blocks))
    draft = read_header([line for _, line in blocks[:body] if line != "Contents:"])
    listing = ended = False
    for bold, line in blocks[body:]:
        rest = line.removeprefix(bold)
        if QA_HEADING.fullmatch(line):
            draft.open_qa()
        elif LIST_HEADING.fullmatch(line):
            listing = ended = True
        elif END.match(line):
            ended = True
        elif BODY_HEADING.fullmatch(line):
            continue
        elif bold and (not rest or rest.lstrip()[0] in DASHES):
            speech = Speech(bold.strip(DASHES + ":"), rest.strip(DASHES), _role(rest.strip(DASHES)))
            if not ended:
                draft.speeches.append(speech)
            elif listing and speech.role:
                draft.listed.append(Participant(speech.name, speech.role, speech.title))
        elif ended:
            continue
        elif bold.endswith(":"):
            draft.speeches.append(Speech(bold[:-1], paragraphs=[rest.strip()]))
        elif draft.speeches:
            draft.speeches[-1].paragraphs.append(line)
    return draft


def _blocks(text: str) -> list[tuple[str, str]]:
    """The article's headings and paragraphs, each as its opening bold text and its whole text."""
    try:
        page = html.document_fromstring(text.encode(), html.HTMLParser(encoding="utf-8"))
    except etree.ParserError:
        return []
    etree.strip_elements(page, "script", "style", with_tail=False)
    for line_break in page.iter("br"):
        line_break.tail = f" {line_break.tail or ''}"
    # The article is the element with the most speakers, whatever its class is called this year.
    articles = Counter(each.getparent() for each in page.xpath("//p[strong or b]"))
    blocks = []
    for article, _ in articles.most_common(1):
        for block in article.iterchildren("p", "h2", "h3"):
            line, bold = _text(block), next(map(_text, block.iterchildren("strong", "b")), "")
            is_name = line.startswith(bold) and len(bold) <= LONGEST_NAME
            blocks.append((bold if is_name else "", line))
    return [block for block in blocks if block[1]]


def _text(element: Any) -> str:
    return " ".join(element.text_content().split())


def _opens_body(line: str) -> bool:
    return bool(BODY_HEADING.fullmatch(line) or QA_HEADING.fullmatch(line) or line == "Operator")


def _role(title: str) -> Role | None:
    """An analyst's title is `Firm -- Analyst`. Other titles with a firm could be either side's."""
    if "--" not in title and OFFICER.search(title):
        return "executive"
    return "analyst" if title.endswith("Analyst") else None
