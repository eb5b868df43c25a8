import re
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.calls.samples import (
    CEO,
    CFO,
    FIRST,
    LAYOUTS,
    OPERATOR,
    PRESENTATION,
    QA,
    motley_fool,
    own_json,
    seeking_alpha,
    street_events,
)
from tickertone.calls.reader import Reader
from tickertone.errors import TickertoneError
from tickertone.settings.companies import Company
from tickertone.tickers import Watchlist

read = Reader(Watchlist({"ACME": Company(names=("Acme Widgets",))})).read
each_layout = pytest.mark.parametrize("layout", LAYOUTS)


def said(turns):
    return [(turn.speaker.role, list(turn.paragraphs)) for turn in turns]


def written(turns):
    return [(role, paragraphs) for (_, role, _), paragraphs in turns if role != "operator"]


def assert_is_the_sample(call):
    assert said(call.presentation) == written(PRESENTATION)
    assert said(call.qa) == written(QA)


@each_layout
def test_every_layout_gives_the_same_call(layout):
    call = read(layout())

    assert_is_the_sample(call)
    assert (call.ticker, call.day) == ("ACME", date(2024, 5, 2))
    assert call.held_at == datetime(2024, 5, 2, 21, tzinfo=UTC)
    assert {each.name: each.role for each in call.participants} == {
        name: role for (name, role, _), _ in QA if role != "operator"
    }


@pytest.mark.parametrize(
    ("layout", "pattern", "replacement"),
    [
        (seeking_alpha, "Question-and-Answer Session", ""),
        (seeking_alpha, "Question-and-Answer Session", "Question-And-Answer Session:"),
        (seeking_alpha, "Conference Call Participants", ""),
        (seeking_alpha, "Conference Call Participants", "Analysts"),
        (seeking_alpha, "Company Participants", "Executives"),
        (seeking_alpha, r"(?s)Company Participants.*?(?=Operator)", ""),
        (seeking_alpha, r"(?m)^Ida Vance - .*$", ""),
        (seeking_alpha, r"(?m)^Tobin Ash - .*$", ""),
        (seeking_alpha, r"(?m)^(Ida Vance|Tobin Ash) - .*$", r"\1"),
        (seeking_alpha, r"(Tobin Ash - .*\n)(.*\n)(René.*\n)", r"\1\3\2"),
        (seeking_alpha, r"(Mara Quill - .*\n)(.*\n.*\n)", r"\2\1"),
        (seeking_alpha, " - ", " – "),
        (seeking_alpha, " - ", ", "),
        (seeking_alpha, r"(?m)^(Ida|Tobin) (\w+)$", r"\1\2"),
        (seeking_alpha, r"(?m)^Ida Vance$", "Q – Ida Vance"),
        (seeking_alpha, r"(?m)^Tobin Ash$", "A - Toby Ash"),
        (seeking_alpha, r"(?m)^Ida Vance$", "Ida Vanse"),
        (seeking_alpha, r"(?m)^Ida Vance$", "Ida Ash"),
        (seeking_alpha, r"(?m)^Ida Vance$", "Ida Vance - Northfield Capital Markets, Inc."),
        (seeking_alpha, r"(?m)^Tobin Ash$", "Unidentified Company Representative"),
        (seeking_alpha, "Unidentified Analyst", "UnidentifiedAnalyst"),
        (seeking_alpha, "Unidentified Analyst", "Unknown Speaker"),
        (seeking_alpha, "In June.", "In June.\n[Technical Difficulty]\nEnd of Q&A"),
        (seeking_alpha, r"\n", "\r\n\r\n"),
        (seeking_alpha, "Unidentified Analyst", "Analyst for Ida Vance - Northfield Capital"),
        (street_events, "What drove", '<Sync id="L9"time="00:10:02"/>What drove'),
        (street_events, "Questions and Answers", ""),
        (street_events, "Questions and Answers", "q-and-a"),
        (street_events, r"(?m)^[-=]+$", ""),
        (street_events, r"(?m)^Operator ", "Operator,  "),
        (street_events, "Conference Call Participiants", ""),
        (street_events, "Corporate Participants", "Conference Call Participants"),
        (street_events, "Northfield Capital - Analyst", "Northfield Capital - Partner"),
        (street_events, "Chief Financial Officer", "Analyst"),
        (street_events, r"Ida Vance,.*- Analyst", "Ida Vance;Northfield Capital;Partner,   - "),
        (street_events, "Unidentified Analyst,  -", "Unidentified Participant, "),
        (street_events, r"\n", "\r\n"),
        (motley_fool, "<h2>Questions &amp; Answers:</h2>", ""),
        (motley_fool, "<h2>Prepared Remarks:</h2>", ""),
        (motley_fool, r"<h2>(.*?)</h2>", r"<p><strong>\1</strong></p>"),
        (motley_fool, "Northfield Capital -- Analyst", "Northfield Capital -- Chief Strategist"),
        (motley_fool, "Northfield Capital -- Analyst", "Northfield Capital"),
        (motley_fool, "Chief Financial Officer", "Acme -- Head of Widgets"),
        (motley_fool, r"</strong>( -- <em>[^<]*</em>)?</p><p>(?!<)", ":</strong> "),
        (motley_fool, "<!DOCTYPE html>", '<?xml version="1.0" encoding="windows-1252"?>'),
    ],
)
def test_roles_survive_the_ways_that_publishers_vary(layout, pattern, replacement):
    text, changes = re.subn(pattern, replacement, layout())

    assert changes
    assert_is_the_sample(read(text))


@pytest.mark.parametrize(
    "line",
    ["Thanks Ida.", "Tobin Ash.", "Operator?", "Good Morning", "Tobin Ash - he can take that one."],
)
def test_a_short_remark_is_not_a_speaker(line):
    call = read(seeking_alpha([(FIRST, ["Why?"]), (CEO, [line, "Because."])]))

    assert said(call.qa) == [("analyst", ["Why?"]), ("executive", [line, "Because."])]


def test_an_officer_whom_the_operator_puts_through_stays_an_executive():
    qa = [(FIRST, ["Why?"]), (OPERATOR, ["Mr. Ash, your line is open."]), (CFO, ["Because."])]

    assert said(read(seeking_alpha(qa)).qa) == written(qa)


def test_the_outline_of_a_brief_stands_in_for_its_presentation():
    outline = "OVERVIEW\nSales rose.\nPRESENTATION SUMMARY\n     1. Sales:\n          1. Up 4%.\n"
    text = re.sub(r"(?s)Presentation.*Answers", f"{outline}QUESTIONS AND ANSWERS", street_events())

    call = read(text)

    assert said(call.presentation) == [("executive", ["1. Sales: Up 4%."])]
    assert said(call.qa) == written(QA)
    assert len(call.participants) == 5


@each_layout
@pytest.mark.parametrize("qa", [[], QA[:2]], ids=["nobody asks", "nobody answers"])
def test_a_call_without_questions_and_answers_says_so(layout, qa):
    with pytest.raises(TickertoneError, match="no Q&A"):
        read(layout(qa))


@pytest.mark.parametrize(
    ("text", "file", "ticker"),
    [
        (street_events().replace("Acme", "Zenith"), "calls/2024-May-02-ZNTH.txt", "ZNTH"),
        (street_events().replace("Acme", "Zenith"), "call.txt", None),
        (seeking_alpha(), "DRAFT.txt", "ACME"),
        (seeking_alpha(), "ACMEL_2024.txt", "ACMEL"),
        (seeking_alpha().replace("NYSE:ACME", "OTCPK:ACME.PK"), "", "ACME"),
        (own_json(ticker="brk-b"), "", "BRK.B"),
    ],
)
def test_the_ticker_comes_from_the_text_or_else_the_files_name(text, file, ticker):
    assert read(text, file).ticker == ticker


@given(st.sampled_from(LAYOUTS), st.data())
def test_damaged_text_is_read_or_refused_with_a_message(layout, data):
    text = layout()
    start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    try:
        call = read(text[:start] + data.draw(st.text(max_size=20)) + text[end:])
    except TickertoneError as error:
        assert "\n" not in str(error)
    else:
        assert call.qa[0].speaker.role == "analyst"
