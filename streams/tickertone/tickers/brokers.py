"""Tell a bank that is a post's subject from one that is only the source of a rating."""

import re

from tickertone.tickers.context import Hit
from tickertone.tickers.cues import phrases


def _pattern(source: str) -> re.Pattern[bytes]:
    """Compile a pattern for folded text, in which `~` stands for the gap between two words."""
    return re.compile("".join(source.split()).replace("~", " +").encode())


GRADE = """(?:over|under|equal-?|equal~|market~|sector~)weight|(?:out|under)perform|perform|neutral
    |(?:to|at|a|with)~(?:buy|sell|hold)(?=~(?:at|by|from|on|after|with|as|rating)~|\\s\\s|\\s*\\Z)"""
RATING = rf"""{GRADE}|(?:up|down)grad\w+|price~(?:target|objective)s?|target~price|pt|rating|rated
    |coverage|top~picks?|conviction|favou?rite~stocks|target~(?:raised|cut|lowered|on)
    |(?:estimates|expectations)~on"""
DIVISION = r"(?:~(?:s|&~co|securities|research|capital|markets|group|inc|merrill|lynch|chase))*"

# What follows the bank in "Citi upgrades Acme" and "Citi cuts its price target on Acme".
RATES = _pattern(
    rf"""{DIVISION}~(?:(?:just|also|double|out|is|turns|stays|remains|gets)~)?(?:
        (?:up|down)grades?|(?:up|down)graded\s(?!(?:to|by|at|on|after|as|from)\b)\w+
      | initiates~(?!dividend)\w+|reiterates~(?!guidance|outlook|its)\w+|rates|likes|recommends
      | analysts?|strategists?|economists?|survey|pt~(?:cut|hike|boost)|bullish|bearish
      | (?:positive|cautious|constructive|upbeat|cools|sours|warms)~on
      | (?:says|sees|expects)~(?:\w+~){{0,5}}(?<!to\s)(?<!will\s)(?:buy|sell|upside|downside)
      | (?:raises|cuts|lifts|lowers|boosts|trims|hikes|ups|slashes|starts|keeps|sets|maintains|adds
          |resumes|names|gives|reaffirms|assumes|moves|reels|(?:raised|cut|lowered)(?!~(?:to|at|by)~))
        ~(?:[\w$&]+~){{0,7}}(?:{RATING})
      | (?:\w+~){{0,4}}conference
    )~"""
)
# What comes before the bank in "Acme cut to Sell at Citi".
RATED_BY = _pattern(rf"~(?:{RATING}|cut|raised|started|initiated|resumed)~(?:[\w$]+~){{0,12}}\Z")
IS_SUBJECT = _pattern(r"(?:~s)?~(?:stock|shares|ceo|earnings)~")
QUOTED = phrases(
    "according to, analyst at, analysts at, strategist at, strategists at, rating agency"
)
AGENT = phrases("by, at, from")
# As in "Acme could double: Citi" and "Acme could double, Citi says". These read unfolded text.
DASH = re.compile(r"(?:\w:|\s(?:-|–|—)) ?\Z".encode())
SPEAKER = re.compile(rb"(?:\A|\n|says|said|[.,]) ?[A-Z][a-z]+ (?!Shares)[A-Z][a-z]+ (?:of|from) \Z")
END = re.compile(rb"(?: +(?:Research|Securities|Merrill Lynch))?[ .]*(?:\Z|\n|http)")
SAYS = re.compile(rb" +(?:says|said)[ .]*(?:\Z|\n|http)", re.IGNORECASE)


def only_rates(hit: Hit) -> bool:
    """Say whether a bank is there as the source of a rating or an opinion on something else."""
    if RATES.match(hit.after) or hit.before.endswith(QUOTED):
        return True
    if hit.before.endswith((b" of ", b" from ")) and _follows_speaker(hit):
        return True
    if hit.before.endswith(AGENT):
        return bool(RATED_BY.search(hit.before)) and not IS_SUBJECT.match(hit.after)
    if len(hit.before.split()) < 3:
        return False
    if DASH.search(hit.data, hit.start - 6, hit.start):
        return bool(END.match(hit.data, hit.end, hit.high))
    return bool(SAYS.match(hit.data, hit.end, hit.high))


def _follows_speaker(hit: Hit) -> bool:
    """Say whether the bank is someone's employer, as in "says Ann Lee of Citi"."""
    return bool(SPEAKER.search(hit.data[hit.low : hit.start])) and hit.in_sentence_case()
