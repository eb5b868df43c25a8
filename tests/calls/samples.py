"""One fictional call, written in each layout."""

import json
from html import escape

OPERATOR = ("Operator", "operator", "")
CEO = ("Mara Quill", "executive", "Chief Executive Officer")
CFO = ("Tobin Ash", "executive", "Chief Financial Officer")
FIRST = ("René O’Dell", "analyst", "Harbor Securities")
SECOND = ("Ida Vance", "analyst", "Northfield Capital")
NAMELESS = ("Unidentified Analyst", "analyst", "")
PRESENTATION = [
    (OPERATOR, ["Welcome to the call. A question-and-answer session will follow."]),
    (CEO, ["We had a strong quarter.", "Our café range sold as planned."]),
]
QA = [
    (OPERATOR, ["Our first question comes from René O’Dell."]),
    (FIRST, ["Margins look strong. What drove them?"]),
    (CEO, ["Demand was excellent.", "Costs were flat."]),
    (CFO, ["Pricing was strong, with one loss."]),
    (OPERATOR, ["Our next question comes from Ida Vance."]),
    (SECOND, ["Why is Europe weak?"]),
    (CFO, ["We took a loss there."]),
    (OPERATOR, ["Our next question comes from the line of Lakeside."]),
    (NAMELESS, ["When does the plant open?"]),
    (CEO, ["In June."]),
    (OPERATOR, ["This concludes the call."]),
]


def seeking_alpha(qa=QA):
    lines = ["Acme Widgets, Inc. (NYSE:ACME) Q1 2024 Earnings Call May  2, 2024  5:00 PM ET"]
    for heading, people in [("Company", (CEO, CFO)), ("Conference Call", (FIRST, SECOND))]:
        lines += [f"{heading} Participants", *(f"{name} - {title}" for name, _, title in people)]
    for heading, turns in [("", PRESENTATION), ("Question-and-Answer Session", qa)]:
        lines += [heading, *(line for (name, *_), said in turns for line in (name, *said))]
    return "\n".join([*lines, "1", "     V. Bearish", "2 Authors in the Last 90 Days"])


def street_events(qa=QA):
    def firm(role, title):
        return f"Acme Widgets Inc - {title}" if role == "executive" else f"{title} - Analyst"

    lines = ["Refinitiv StreetEvents Event Transcript", "E D I T E D   V E R S I O N", ""]
    lines += ["Q1 2024 Acme Widgets Inc Earnings Call", "MAY 02, 2024 / 9:00PM GMT"]
    for heading, people in [
        ("Corporate Participants", (CEO, CFO)),
        ("Conference Call Participiants", (FIRST, SECOND)),
    ]:
        lines += ["=" * 80, heading, "=" * 80]
        lines += [f" * {name}\n   {firm(role, title)}" for name, role, title in people]
    for heading, turns in [("Presentation", PRESENTATION), ("Questions and Answers", qa)]:
        lines += ["=" * 80, heading]
        for number, ((name, role, title), said) in enumerate(turns, 1):
            label = (
                name if role == "operator" else f"{name},  {firm(role, title) if title else '-'}"
            )
            lines += ["-" * 80, f"{label}    [{number}]", "-" * 80, "", *said, ""]
    return "\n".join([*lines, "Definitions", "The publisher's terms.", "Disclaimer", "More terms."])


def motley_fool(qa=QA):
    def label(name, role, title):
        title = f"{title} -- Analyst" if role == "analyst" and title else title
        return f"<p><strong>{name}</strong>{f' -- <em>{title}</em>' if title else ''}</p>"

    def section(turns):
        return "".join(
            label(*who) + "".join(f"<p>{escape(each)}</p>" for each in said) for who, said in turns
        )

    return f"""<!DOCTYPE html><html><body><nav><p><strong>Join us</strong></p></nav><span>
    <p><strong>Acme Widgets</strong> (<a>NYSE:ACME</a>)<br>Q1 2024 Earnings Call<br>
    <span>May 02, 2024</span>, <em>5:00 p.m. ET</em></p><h2>Contents:</h2>
    <ul><li>Prepared Remarks</li><li>Questions and Answers</li></ul>
    <h2>Prepared Remarks:</h2>{section(PRESENTATION)}<div><p>An advertisement.</p></div>
    <h2>Questions &amp; Answers:</h2>{section(qa)}<p><strong>Duration: 40 minutes</strong></p>
    <h2>Call participants:</h2>{"".join(label(*who) for who in (CEO, CFO, FIRST, SECOND))}
    <p><a>More ACME analysis</a></p></span></body></html>"""


def own_json(qa=QA, **fields):
    def turns(part):
        return [
            {"speaker": name, "role": role, "title": title, "text": "\n".join(said)}
            for (name, role, title), said in part
        ]

    call = {"ticker": "ACME", "held_at": "2024-05-02T17:00:00-04:00", **fields}
    return json.dumps(
        {**call, "presentation": turns(PRESENTATION), "qa": turns(qa)}, ensure_ascii=False
    )


LAYOUTS = [seeking_alpha, street_events, motley_fool, own_json]
