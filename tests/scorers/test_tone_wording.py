"""`tone` on wording that it was not taught. The sentences are model-written and model-labelled."""

import re

import pytest

from tests.scorers.test_tone import TONE, rows
from training.tone import written
from training.tone.lexicon import WRITTEN

CASES = {
    "traders": [
        (1, "$ACME crushed earnings"),
        (1, "took a starter in $ACME this afternoon and plan to keep adding"),
        (1, "$ACME shorts must be having a terrible week lol"),
        (1, "that $ACME chart is a thing of beauty, higher we go"),
        (1, "$ACME nobody is selling, this wants 60 by the weekend 🚀"),
        (1, "so happy I grabbed those $ACME calls on Monday"),
        (1, "$ACME buyers showed up exactly where they had to, bounce underway"),
        (1, "$ACME still ridiculously cheap for this kind of growth"),
        (-1, "$ACME crushed after hours, what a mess"),
        (-1, "whoever holds $ACME overnight is going to regret it"),
        (-1, "$ACME management lies every quarter, I am finally out"),
        (-1, "my $ACME puts are going to pay for the whole holiday"),
        (-1, "$ACME lost the last support, single digits are coming"),
        (-1, "$ACME can barely stay green on a day like this, so weak"),
        (-1, "$ACME is a bubble and the pin is near 📉"),
        (-1, "$ACME falls -4.35%"),
        (0, "which broker lets me trade $ACME before the open?"),
        (0, "posted my notes on $ACME and $ZORG, link below"),
        (0, "$ACME investor day starts at nine Eastern"),
        (0, "does anybody know how many shares $ACME has outstanding"),
    ],
    "companies": [
        (1, "$ACME said that brisk orders from Asia lifted its half-year profit by a fifth."),
        (1, "A Norwegian shipyard has chosen $ACME to supply engines for six ferries."),
        (1, "$ACME trimmed its losses to 2 million euros as sales recovered."),
        (1, "Margins at $ACME improved for a fourth straight quarter."),
        (1, "Analysts at two banks turned bullish on $ACME and lifted their targets."),
        (1, "$ACME shares jump as regulator approves its heart drug"),
        (-1, "$ACME warned that weak demand would push its paper unit into the red."),
        (-1, "Around 300 workers will lose their jobs when $ACME closes the foundry."),
        (-1, "Turnover at $ACME shrank by a tenth over the summer."),
        (-1, "Prosecutors are probing $ACME over alleged accounting fraud."),
        (-1, "$ACME slides after its largest customer cancels an order"),
        (-1, "Higher freight costs ate into the profit of $ACME."),
        (0, "$ACME has its head office in Tampere and a branch in Riga."),
        (0, "The interim report of $ACME is due on 28 October."),
        (0, "Shareholders of $ACME may register for the meeting by post."),
        (0, "$ACME divides its business into three segments."),
    ],
    "forums": [
        (1, "I have owned $ACME since college and it has been my best investment by far."),
        (1, "People underestimate how sticky their product is. $ACME will do great."),
        (1, "At eight times earnings with no debt, $ACME is an easy buy for me."),
        (1, "Bought the dip on $ACME and will happily buy the next one too."),
        (-1, "$ACME has never made a cent and I doubt that it ever will."),
        (-1, "Their app is awful and customers are leaving, so I sold my $ACME."),
        (-1, "Do yourself a favour and stay far away from $ACME."),
        (-1, "Lost half my savings on $ACME, worst decision of my life."),
        (0, "Is the $ACME dividend paid monthly or quarterly?"),
        (0, "You can find the $ACME filing on their website under reports."),
    ],
}
CONTRASTS = [
    ("Really impressed by $AMD lately. $INTC keeps letting me down.", "AMD", "INTC"),
    ("Boeing had a dreadful session, though Microsoft finished strongly higher", "MSFT", "BA"),
    (
        "Acme Mills advances on export order; Zorg Steel slips on weak demand",
        "Acme Mills",
        "Zorg Steel",
    ),
    ("Over the winter revenue climbed steadily, but costs climbed as well", "revenue", "costs"),
]


def squeezed(text):
    return re.sub(r"[\s*_.]", "", re.sub(r"\$[A-Z]+\b", "$X", text)).lower()


def pattern(template):
    """A regular expression for every wording of a template, once it has been `squeezed`."""
    signs = {"{": "(?:", "[": "(?:", "}": ")", "]": ")", "|": "|"}
    pieces = re.split(
        r"(<[a-z_]+>|[][{}|])", re.sub(r"\[([^][/]*)/([^][/]*)\]", r"[\1|\2]", template)
    )
    return "".join(
        pattern("{" + "|".join(written.slots()[piece[1:-1]]) + "}")
        if re.fullmatch("<[a-z_]+>", piece)
        else signs.get(piece) or re.escape(squeezed(piece))
        for piece in pieces
    )


def test_no_template_produces_these_sentences():
    texts = [text for cases in CASES.values() for _, text in cases]
    texts += rows(*((text, None) for text, _, _ in CONTRASTS))["tagged"].to_list()
    texts = list(map(squeezed, texts))
    for path in WRITTEN.glob("*.txt"):
        for template in written.templates(path.name):
            assert not any(map(re.compile(pattern(template.text)).fullmatch, texts)), template


@pytest.mark.parametrize("text", ["Bought $ACME calls", "$ACME costs fell 12%"])
def test_that_check_knows_a_template_s_own_wording(text):
    drills = [pattern(each.text) for each in written.templates("drills.txt")]
    assert any(re.fullmatch(each, squeezed(text)) for each in drills)


@pytest.mark.parametrize("target", ["ACME", None])
@pytest.mark.parametrize("kind", CASES)
def test_most_labels_are_right_and_hardly_any_is_the_opposite(kind, target):
    found = TONE.score(rows(*((text, target) for _, text in CASES[kind])))["label"]
    pairs = [(label, said, text) for (label, text), said in zip(CASES[kind], found, strict=True)]
    wrong = [each for each in pairs if each[0] != each[1]]
    assert len(wrong) <= len(pairs) / 5, wrong
    assert sum(label * said < 0 for label, said, _ in wrong) <= len(pairs) / 10, wrong


@pytest.mark.parametrize(("text", "winner", "loser"), CONTRASTS)
def test_each_target_has_its_own_score(text, winner, loser):
    assert TONE.score(rows((text, winner), (text, loser)))["label"].to_list() == [1, -1]
