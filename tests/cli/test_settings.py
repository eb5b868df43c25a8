import pytest

from tickertone.errors import TickertoneError
from tickertone.settings import load_settings

pytestmark = pytest.mark.usefixtures("cli")


def test_flags_win_over_the_environment_which_wins_over_the_file(tmp_path, monkeypatch):
    toml = 'db = "file.db"\nmax_cashtags = 4\ntickers = ["A"]\n[kafka]\ntopic = "file"\n'
    (tmp_path / "tickertone.toml").write_text(toml, "utf-8-sig")
    monkeypatch.setenv("TICKERTONE_DB", "env.db")
    monkeypatch.setenv("TICKERTONE_TICKERS", "B, C")
    monkeypatch.setenv("TICKERTONE_KAFKA_TOPIC", "env")
    monkeypatch.setenv("TICKERTONE_SERVICE_HOST", "set by an orchestrator")
    monkeypatch.setenv("TICKERTONE_PORT", "set by an orchestrator")

    settings = load_settings({"db": "flag.db"})

    assert (settings.db, settings.tickers, settings.max_cashtags) == ("flag.db", ("B", "C"), 4)
    assert settings.kafka.topic == "env"


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("tikers = []", "unknown setting tikers: did you mean tickers"),
        ("topic = 'x'", "did you mean kafka.topic"),
        ("[kafka]\nbroker = []", "did you mean kafka.brokers"),
        ("[kafka]\ntickers = []", "kafka.tickers: put tickers above the first"),
        ("[companies.A]\nnams = []", "did you mean companies.A.names"),
        ("max_cashtags = 'many'", "max_cashtags"),
        ("kafka = 3", "kafka must be a table"),
        ("db = ", "not valid TOML"),
    ],
)
def test_a_mistyped_setting_is_refused(tmp_path, toml, message):
    (tmp_path / "tickertone.toml").write_text(toml)
    with pytest.raises(TickertoneError, match=message):
        load_settings()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("SCORER", "SCORERS"), ("BROKERS", "KAFKA_BROKERS"), ("WEBHOOK", "ALERTS_WEBHOOK")],
)
def test_a_mistyped_variable_is_refused(monkeypatch, typed, meant):
    monkeypatch.setenv(f"TICKERTONE_{typed}", "value")
    with pytest.raises(TickertoneError, match=f"did you mean TICKERTONE_{meant}"):
        load_settings()


@pytest.mark.parametrize(
    ("command", "every"), [("listen rss", "0"), ("listen rss", "soon"), ("prices fetch", "6")]
)
def test_an_interval_that_is_too_short_or_unclear_is_refused(cli, command, every):
    assert "such as 90s, 30m" in cli(*command.split(), "--every", every, code=2).stderr
