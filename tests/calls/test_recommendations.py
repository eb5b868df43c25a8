import json
import pickle
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from tests.calls.samples import CEO, FIRST, own_json
from tickertone.calls.recommendations.classifiers import CLASSIFIERS, fit_predict
from tickertone.calls.recommendations.evaluation import by_time, evaluate, stratified_folds
from tickertone.calls.recommendations.examples import Example, Features
from tickertone.calls.recommendations.grades import CLASSES, rank_of
from tickertone.calls.recommendations.ratings import Rating, read_ratings, recommendation

START = datetime(2020, 1, 1, 21, tzinfo=UTC)


def example(number, tone, rank):
    day = date(2020, 1, 1) + timedelta(10 * number)
    return Example("ACME", day, Features((tone, tone, tone), (0.0,)), rank)


@pytest.fixture
def calls(cli):
    """Twelve quarterly calls. Brokers say buy after each good one, and sell after each bad one."""
    Path("calls").mkdir()
    ratings = ["Ticker,Date,Firm,Grade", "ACME,2020-01-03,Lakeside,Mystery"]
    for number in range(12):
        held = START + timedelta(91 * number)
        answer, grade = ("Excellent.", "Overweight") if number % 3 else ("A loss.", "Reduce")
        qa = [(FIRST, ["How was it?"]), (CEO, [answer])]
        Path(f"calls/{number}.json").write_text(own_json(qa, held_at=held.isoformat()), "utf-8")
        ratings.append(f"acme,{(held + timedelta(1)).date()},Harbor,{grade}")
    Path("ratings.csv").write_text("\n".join(ratings))
    return "calls", "--ratings", "ratings.csv"


@pytest.mark.parametrize(
    ("label", "grades"),
    {
        "strong buy": ["Strong Buy", "STRONG-BUY", "Top Pick"],
        "buy": ["Market Outperform", "Overweight", "Positive", "Sector Outperformer"],
        "hold": ["Equal-Weight", "Peer Perform", "Sector Weight", "In-Line", " neutral "],
        "sell": ["Underweight", "Sector Underperform", "Reduce", "Negative"],
        "strong sell": ["Strong Sell"],
    }.items(),
)
def test_brokers_grades_map_to_five_classes(label, grades):
    assert {CLASSES[rank_of(each)] for each in grades} == {label}


def test_only_each_firms_first_rating_after_the_call_counts():
    given = [(-1, "A", "Sell"), (1, "A", "Strong Buy"), (2, "A", "Buy"), (3, "B", "Hold")]
    given += [(4, "C", "Not Rated"), (31, "D", "Buy")]
    ratings = [Rating("ACME", START + timedelta(days), *rest) for days, *rest in given]

    assert CLASSES[recommendation(ratings, START, 30, "median")] == "hold"
    assert CLASSES[recommendation(ratings, START, 30, "first")] == "strong buy"
    assert recommendation(ratings, START + timedelta(40), 30, "median") is None


def test_yahoos_reply_takes_its_ticker_from_the_files_name(tmp_path):
    history = [{"epochGradeDate": int(START.timestamp()), "firm": "Harbor", "toGrade": "Buy"}]
    reply = {"quoteSummary": {"result": [{"upgradeDowngradeHistory": {"history": history}}]}}

    file = tmp_path / "ACME_ratings.json"
    file.write_text(json.dumps(reply))

    assert read_ratings(str(file)) == [("ACME", START, "Harbor", "Buy")]


@pytest.mark.parametrize(
    "table",
    [
        "GradeDate,Firm,ToGrade,FromGrade,Action\n2020-02-01 14:30:00,Harbor,Buy,Hold,up",
        "Symbol;Date;Firm;Grade;GRADE\nACME;01/02/2020;Harbor;Buy;Sell",
    ],
)
def test_tables_of_ratings_are_read_under_their_usual_names(tmp_path, table):
    (tmp_path / "ACME.csv").write_text(table)

    ratings = read_ratings(str(tmp_path / "ACME.csv"), "dmy")

    assert ratings == [("ACME", datetime(2020, 2, 1, tzinfo=UTC), "Harbor", "Buy")]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_each_classifier_learns_a_signal_that_is_there(classifier):
    train = [example(n, (-1) ** n * (0.5 + n / 100), 3 if n % 2 else 1) for n in range(20)]
    unseen = [example(0, tone, 0).features for tone in (0.6, -0.6)]

    assert fit_predict(classifier, "argumentation", train, unseen) == [1, 3]


def test_no_split_trains_on_what_it_tests_or_on_later_ratings():
    examples = [example(n, 0, n % 3) for n in range(20)]

    assert by_time(examples, days=30) == (examples[:13], examples[16:])
    folds = stratified_folds(examples)
    assert sorted((each for _, test in folds for each in test), key=lambda e: e.day) == examples
    assert all(set(train) == set(examples) - set(test) for train, test in folds)


def test_macro_f1_exposes_always_predicting_one_class():
    (majority,) = evaluate([example(n, 0, 1 if n % 5 else 2) for n in range(25)], [], days=30)

    assert (majority.cv_accuracy, majority.cv_classes) == (pytest.approx(0.8), 1)
    assert majority.cv_f1 == pytest.approx((2 * 0.8 / 1.8 + 0) / 2)


def test_evaluate_reports_the_majority_and_counts_a_repeated_call_once(cli, calls):
    Path("copy.json").write_bytes(Path("calls/0.json").read_bytes())
    command = ("recommend", "evaluate", "copy.json", *calls, "--classifier", "decision-tree")

    run = cli(*command, "--json")

    majority, argumentation, baseline = map(json.loads, run.stdout.splitlines())
    assert (majority["classifier"], majority["calls"]) == ("majority", 12)
    assert majority["cv_accuracy"] < argumentation["cv_accuracy"] == 1
    assert baseline["features"] == "baseline"
    assert "8 buy, 4 sell" in run.stderr and "Mystery" in run.stderr
    assert "100.0" in cli(*command).stdout


def test_a_saved_model_predicts_only_with_the_tones_it_learnt(cli, calls):
    cli("recommend", "train", *calls, "-o", "model.json")
    command = ("recommend", "predict", "calls/0.json", "calls/1.json", "--model", "model.json")

    lines = cli(*command, "--json").stdout.splitlines()

    assert [json.loads(line)["recommendation"] for line in lines] == ["sell", "buy"]
    assert "trained on the tones bing+lm" in cli(*command, "--financial", "bing", code=1).stderr


def test_a_pickle_is_not_a_model(cli, calls):
    Path("model.pkl").write_bytes(pickle.dumps({"classifier": "svm"}))

    run = cli("recommend", "predict", "calls", "--model", "model.pkl", code=1)

    assert "is not a model" in run.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ticker,date,firm,grade\nZNTH,2020-01-02,Harbor,Buy", "only 0 calls have a rating"),
        ("ticker,date,grade\nACME,2020-01-02,Buy", "expected the columns"),
        ("date,firm,grade\n2020-01-02,Harbor,Buy", "no ticker"),
        ('{"quoteSummary": {"result": null}}', "expected Yahoo's"),
    ],
)
def test_unusable_ratings_get_a_message(cli, calls, text, message):
    Path("ratings.csv").write_text(text)

    assert message in cli("recommend", "evaluate", *calls, code=1).stderr


def test_the_flag_that_ambiguous_dates_ask_for_settles_them(cli, calls):
    Path("ZNTH.csv").write_text("date,firm,grade\n01/02/2020,Harbor,Buy")
    train = ["recommend", "train", *calls, "--ratings", "ZNTH.csv", "-o", "model.json"]

    assert "ZNTH.csv: '01/02/2020' could be" in cli(*train, code=1).stderr
    assert "12 distinct calls" in cli(*train, "--date-order", "dmy").stderr
