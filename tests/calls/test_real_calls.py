"""The public transcripts, checked against what their own labels say."""

import json
import re
import tarfile

import pytest

from tests.support.data import DATA
from tickertone.calls.reader import Reader
from tickertone.reading import read_text
from tickertone.tickers import Watchlist, bundled_companies

pytestmark = pytest.mark.real_data


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    with tarfile.open(DATA / "calls" / "calls.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def read():
    return Reader(Watchlist(bundled_companies())).read


def roles(call):
    return [turn.speaker.role for turn in call.qa]


def test_every_transcript_is_scored_under_its_ticker_and_date(cli, folder):
    layouts = [folder / name for name in ("streetevents", "seekingalpha", "motleyfool")]

    results = [json.loads(line) for line in cli("call", *layouts, "--json").stdout.splitlines()]

    assert len(results) == 180
    sides = {"analyst": set(), "executive": set()}
    for result in results:
        assert re.search(rf"[-/]{result['ticker']}[_.]", result["file"])
        assert result["day"] in result["file"] or result["file"].endswith("2020.html")
        assert "\ufffd" not in str(result)
        for person in result["participants"]:
            sides[person["role"]].add(person["name"])
    assert sides["analyst"].isdisjoint(sides["executive"])


def test_every_numbered_turn_from_another_firm_is_a_question(folder, read):
    for file in (folder / "streetevents").iterdir():
        text = read_text(str(file))
        labels = re.findall(r"(?m)^(.*) \[\d+\]\s*$", text)
        insiders = r"Operator|Apple|Amazon|Alphabet|Google|Microsoft|(?<!Analyst), +- +$"
        outsiders = [label for label in labels if not re.search(insiders, label)]

        assert roles(read(text)).count("analyst") == len(outsiders), file.name


def test_roles_are_recovered_without_the_lists_of_participants(folder, read):
    for file in (folder / "seekingalpha").iterdir():
        text = read_text(str(file))
        bare = re.sub(r"(?ms)^(Company Participants|Executives).*?^(?=Operator)", "", text, count=1)

        assert len(bare) < len(text)
        assert roles(read(bare)) == roles(read(text)), file.name
