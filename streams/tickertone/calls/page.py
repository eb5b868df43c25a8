"""One self-contained HTML page of calls: their scores, graphs and text. It holds no script."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files
from math import cos, hypot, pi, sin

from tickertone.calls.analysis import Analysis, Argument, Exchange
from tickertone.calls.labels import SCORES, TERMS

Point = tuple[float, float]
NODE = 13
ARROWS = "".join(
    f'<marker id="{kind}" viewBox="0 0 6 6" refX="4" refY="3" markerWidth="7" markerHeight="7"'
    f' markerUnits="userSpaceOnUse" orient="auto"><path class="{kind}" d="M0 0L6 3L0 6z"/></marker>'
    for kind in ("up", "down", "flat")
)
LEGEND = """<p class="legend">Each question (square) is joined both ways to its answers (circles).
An arrow carries its source’s tone: <b class="up">dashed support</b>, <b class="down">solid
attack</b>, or <b class="flat">none</b>. A node’s colour is the sign of its degree:
<b class="up">winning</b> or <b class="down">losing</b>. Choose a node to read it.</p>"""


def render_page(calls: Sequence[tuple[str, Analysis]], tones: str) -> str:
    """`calls` pairs each analysis with its file's name."""
    titles = [escape(analysis.transcript.title or file) for file, analysis in calls]
    links = "".join(f'<li><a href="#c{n}">{title}</a></li>' for n, title in enumerate(titles))
    articles = (_call(f"c{n}", titles[n], each, tones) for n, (_, each) in enumerate(calls))
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{titles[0] if len(calls) == 1 else "Earnings calls"}</title>
<style>{(files(__package__) / "page.css").read_text("utf-8")}</style></head>
<body><svg class="defs" aria-hidden="true"><defs>{ARROWS}</defs></svg><main>
{f"<nav><ul>{links}</ul></nav>" if len(calls) > 1 else ""}{"".join(articles)}
</main></body></html>
"""


def _call(anchor: str, title: str, analysis: Analysis, tones: str) -> str:
    call = analysis.transcript
    facts = (
        call.ticker,
        call.day,
        f"{len(analysis.exchanges)} questions",
        f"{len(analysis.winning)} winning",
        f"{len(analysis.losing)} losing",
        f"tones: {tones}",
    )
    cards = "".join(
        f"<div><dt>{escape(label)}</dt><dd>{_number(analysis.scores[name], 3)}</dd>"
        f"<dd>{escape(meaning)}</dd></div>"
        for name, (label, meaning) in SCORES.items()
    )
    stars = "".join(_star(anchor, each) for each in analysis.exchanges)
    text = "".join(
        f'<section class="exchange {_sign(each.question.degree)}">'
        f"{''.join(_paragraph(anchor, said) for said in (each.question, *each.answers))}</section>"
        for each in analysis.exchanges
    )
    return f"""<article id="{anchor}"><h1>{title}</h1>
<p class="facts">{escape(" · ".join(str(fact) for fact in facts if fact))}</p>
<dl class="scores">{cards}</dl><p class="legend">{TERMS}</p>
<h2>Argumentation graph</h2>{LEGEND}<div class="graph">{stars}</div>
<h2>Questions and answers</h2>{text}</article>"""


def _star(anchor: str, exchange: Exchange) -> str:
    question, count = exchange.question, len(exchange.answers)
    radius = max(52, 5 * count)
    edges, nodes = "", _node(anchor, question, (0, 0))
    for index, answer in enumerate(exchange.answers):
        angle = 2 * pi * index / count - pi / 4
        at = (radius * cos(angle), radius * sin(angle))
        edges += _edge(question, (0, 0), at) + _edge(answer, at, (0, 0))
        nodes += _node(anchor, answer, at)
    half = radius + NODE + 3
    return (
        f'<figure><svg viewBox="{-half} {-half} {2 * half} {2 * half}">{edges}{nodes}</svg>'
        f"<figcaption><span>{escape(question.speaker.name)}</span>"
        f"{_number(question.degree) if count else 'no answer'}</figcaption></figure>"
    )


def _edge(source: Argument, start: Point, end: Point) -> str:
    """An arrow between two nodes' rims, set to one side to leave room for the one coming back."""
    length = hypot(end[0] - start[0], end[1] - start[1])
    x, y = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    gap, side = NODE + 3, 3.5
    return (
        f'<line class="{_sign(source.tone)}" stroke-width="{1 + 1.5 * abs(source.tone):.1f}"'
        f' x1="{start[0] + gap * x - side * y:.1f}" y1="{start[1] + gap * y + side * x:.1f}"'
        f' x2="{end[0] - gap * x - side * y:.1f}" y2="{end[1] - gap * y + side * x:.1f}"'
        f' marker-end="url(#{_sign(source.tone)})"/>'
    )


def _node(anchor: str, argument: Argument, at: Point) -> str:
    corner = 4 if argument.speaker.role == "analyst" else NODE
    return (
        f'<a href="#{anchor}-{argument.id}" class="{_sign(argument.degree)}"'
        f' transform="translate({at[0]:.1f} {at[1]:.1f})">'
        f"<title>{escape(argument.speaker.name)}: {escape(argument.text[:200])}</title>"
        f'<rect x="-{NODE}" y="-{NODE}" width="{2 * NODE}" height="{2 * NODE}" rx="{corner}"/>'
        f"<text>{argument.id}</text></a>"
    )


def _paragraph(anchor: str, argument: Argument) -> str:
    speaker = argument.speaker
    return (
        f'<div class="{speaker.role}" id="{anchor}-{argument.id}">'
        f"<header><code>{argument.id}</code>"
        f"<strong>{escape(speaker.name)}</strong><span>{escape(speaker.title)}</span>"
        f"<small>tone {_number(argument.tone)} degree {_number(argument.degree)}</small></header>"
        f"<p>{escape(argument.text)}</p></div>"
    )


def _number(value: float | None, digits: int = 2) -> str:
    if value is None:
        return '<b class="flat">none</b>'
    return f'<b class="{_sign(value)}">{value:{"+" if value else ""}.{digits}f}</b>'


def _sign(value: float) -> str:
    return "up" if value > 0 else "down" if value < 0 else "flat"
