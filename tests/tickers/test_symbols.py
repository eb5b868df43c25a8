import tracemalloc
from itertools import product
from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tickers.matching import BUNDLED, posts, tickers
from tickertone.calendars.exchanges import BY_SUFFIX
from tickertone.reading.formats.native import split_tickers
from tickertone.tickers import Watchlist, bundled_companies, canonical
from tickertone.tickers.cashtags import FIELD_SYMBOL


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
        ("$6758:JP $VOD:LN $SHOP:CA $IBM:US $KO:NYSE", "6758.T IBM KO SHOP.TO VOD.L"),
        ("$NYSE:KO $TSX:CNQ $LSE:BA $HKEX:5 $BINANCE:ETHUSDT", "0005.HK BA.L CNQ.TO ETH-USD KO"),
        ("$F:no news, $KO:Coke, $GE: up, $T:5", "F GE KO T"),
        ("$BA:ZZ $BA.ZZ $BA-ZZ $PETR4 $M&M $S&P $S&P500 $AT&T", ""),
        ("$M&M.NS $BAJAJ-AUTO.NS $3MINDIA.NS", "3MINDIA.NS BAJAJ-AUTO.NS M&M.NS"),
        ("$PETR4.SA $NOVO-B.CO $REI.UN.TO $1INCH.X", "1INCH-USD NOVO.B.CO PETR4.SA REI-UN.TO"),
        ("$700.HK $00700.hk $600519.SH $285A.T", "0700.HK 285A.T 600519.SS"),
        ("Paid $7203. $100.To be, $1000.so", ""),
        ("$SOL/USDT $SOLUSDT $sol-usd $SOLUSD $ETH/BTC $EURUSD", "ETH-BTC EURUSD SOL-USD"),
        ("$T-PA $BAC.PRL $ACME.WS $ACME.U", "ACME-UN ACME-WT BAC-PL T-PA"),
        ("S&$T, but $F&$KO", "F KO"),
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
        ("N/A,null,-,,FOREX:USD,nan,NaN,None", ""),
        ("NA,TRUE,NAN", "NA NAN TRUE"),
        ("BA:LN, M&M.NS, ETH/USDT", "BA.L ETH-USD M&M.NS"),
    ],
)
def test_the_sources_own_field(field, expected):
    assert tickers("No symbols here", tickers=field) == expected


def test_cashtags_only_keeps_symbols_and_drops_names():
    watchlist = Watchlist(bundled_companies(), names=False)
    assert tickers("Boeing (NYSE: GE) NVDA calls $KO", watchlist, tickers="F") == "F KO"


@pytest.mark.parametrize(
    "symbol", ["BRK.B", "BTC-USD", "ALL.AX", "4063.T", "^GSPC", "EURUSD=X", "T-PA", "US", "X"]
)
def test_a_canonical_symbol_stays_as_it_is(symbol):
    assert canonical(symbol) == symbol


PIECES = "$ $ $$ BA brk B T U 0700 7 HK TO X USD USDT NYSE LN PR . - / : & _ … é ı ß 🚀 www. RT @"


@given(st.lists(st.sampled_from([*PIECES.split(), " ", "\n"]) | st.text(max_size=2)).map("".join))
def test_any_text_gives_symbols_that_are_spelt_as_stored(text):
    matches = BUNDLED.match(posts(text))
    for ticker in matches.mentions["ticker"]:
        assert FIELD_SYMBOL.fullmatch(ticker)
        assert canonical(ticker) == ticker
        assert f"${ticker}" in matches.tagged.item()


@pytest.mark.parametrize("gap", [" ", ",", " Apple shares "])
def test_a_post_with_20000_cashtags_takes_little_memory(gap):
    symbols = product(ascii_lowercase, repeat=3)
    tags = [f"$q{''.join(each)}" for each in symbols] + [f"$zz{n}.ns" for n in range(2424)]
    batch = posts(gap.join(tags), channel="news")
    tracemalloc.start()
    matches = BUNDLED.match(batch)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert matches.cashtags.item() == 20_000
    assert peak < 50e6


@pytest.mark.parametrize(
    ("cell", "expected"),
    [("BA LN Equity", "BA.L"), ("7203 JP EQUITY; KO US", "7203.T KO"), ("GME BB", "BB GME")],
)
def test_bloomberg_symbols_in_a_ticker_field(cell, expected):
    assert tickers("No symbols here", tickers=split_tickers(cell)) == expected
