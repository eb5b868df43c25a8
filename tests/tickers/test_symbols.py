import pytest

from tests.tickers.matching import BUNDLED, posts, tickers
from tickertone.calendars.exchanges import BY_SUFFIX
from tickertone.tickers import Watchlist, bundled_companies, canonical


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Paid $5 for $F, target $10K", "F"),
        ("$1.5B, $3M, $.50, US$20, C$ 4, $$$ and $ alone", ""),
        ("Adding $BRK.B, $brk-b and $SHOP.TO.", "BRK.B SHOP.TO"),
        ("$BRK/B $BRK_B $brkb $Brk.b", "BRK.B"),
        ("$BRK.A is not $BRK.B", "BRK.A BRK.B"),
        ("$all.ax $4063.T $0700.HK $MUV2.DE", "0700.HK 4063.T ALL.AX MUV2.DE"),
        ("$RELIANCE.NS $BBD-B.TO $AAPL.O", "AAPL BBD.B.TO RELIANCE.NS"),
        ("$BTC $btc.x $BTC-USD $BTCUSD $BTC/USD", "BTC-USD"),
        ("$SOL.X is a coin, $SOL a stock", "SOL SOL-USD"),
        ("$CL_F is oil", "CL_F"),
        ("Rotating ($AMD/$INTC)", "AMD INTC"),
        ('"$AMD",$INTC-$NVDA$MU;$F\'s\n$T...🚀$GE🚀 $$KO', "AMD F GE INTC KO MU NVDA T"),
        ("Sold $F.To be fair $T.It fell, $GE-backed, $mu.is up, $KO.Coffee", "F GE KO MU T"),
        ("the big HEI$T, and A$AP live", ""),
        ("Ke$ha, Micro$oft, ca$$h, Ty Dolla $ign, $hit, $MONEYTALKS, $épée, $café", ""),
        ("WE ARE SO ON, GO BUY $NOK", "NOK"),
        ("https://example.com/?q=$AAPL&r=$F www.example.com/$T but $KO", "KO"),
        ("RT @someone: long $KO and $AMZ…", "KO"),
        ("Watching $KO…", "KO"),
    ],
)
def test_cashtags(text, expected):
    assert tickers(text) == expected


def test_every_exchange_with_a_calendar_has_its_suffix_read():
    symbols = sorted(f"ACME.{suffix}" for suffix in BY_SUFFIX if suffix != "X")
    assert tickers(" ".join(f"${each}" for each in symbols)).split() == symbols


def test_cashtags_are_counted_once_each_and_names_not_at_all():
    batch = posts("$brk-b $BRK.B $ZZZ, $5, Boeing", "Boeing", "$A $B $C $D", tickers="KO")
    assert BUNDLED.match(batch).cashtags.to_list() == [2, 0, 4]


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("aapl, $MSFT", "AAPL MSFT"),
        ("['AAPL', 'BRK-B']", "AAPL BRK.B"),
        ("AAPL MSFT;BRK B|^GSPC", "AAPL BRK.B MSFT ^GSPC"),
        ("BTC.X,CRYPTO:ETH,TSX:SHOP,NASDAQ: AAPL", "AAPL BTC-USD ETH-USD SHOP.TO"),
        ("N/A,null,-,,FOREX:USD", ""),
    ],
)
def test_the_sources_own_field(field, expected):
    assert tickers("No symbols here", tickers=field) == expected


def test_cashtags_only_keeps_symbols_and_drops_names():
    watchlist = Watchlist(bundled_companies(), names=False)
    assert tickers("Boeing (NYSE: GE) $KO", watchlist, tickers="F") == "F KO"


@pytest.mark.parametrize(
    "symbol", ["BRK.B", "BTC-USD", "ALL.AX", "4063.T", "^GSPC", "EURUSD=X", "T-PA", "US", "X"]
)
def test_a_canonical_symbol_stays_as_it_is(symbol):
    assert canonical(symbol) == symbol
