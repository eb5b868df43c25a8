"""How often the analyses raise a false alarm or find a planted lead, and what they cost.

Run from the project's root: python -m benchmarks.market [RUNS]
"""

import sys
import time

from tests.support.markets import market, tally_of
from tickertone.market import correlate, forecast, lead_lag

CASES = {
    "unrelated": {},
    "unrelated, persistent": {"persistent": True},
    "a one-day lead of r = 0.15": {"lag": 1, "effect": 0.152},
}


def rates(runs: int, **shape: float) -> str:
    links = leads = wins = trends = 0
    for seed in range(runs):
        days = market(seed, tickers=12, **shape)
        finding, ahead = correlate(days).verdicts["finding"].item(), forecast(days, tally_of(days))
        links += finding in ("leads", "same_day", "follows")
        leads += finding == "leads"
        wins += ahead.verdicts["finding"].item() == "beats_baselines"
        trends += ahead.trend["significant"].any()
    found = {"any link": links, "leads": leads, "beats baselines": wins, "any trend": trends}
    return ", ".join(f"{name} {count / runs:.1%}" for name, count in found.items())


if __name__ == "__main__":
    one, many = market(0, tickers=1, days=1260), market(0, tickers=500, days=1260)
    for name, work in {
        "lead_lag, 1 ticker": lambda: lead_lag(one),
        "correlate, 500 tickers": lambda: correlate(many),
        "forecast, 500 tickers": lambda: forecast(many, tally_of(many)),
    }.items():
        start = time.process_time()
        work()
        print(f"{name} over 5 years: {time.process_time() - start:.2f} s of CPU", flush=True)
    for name, shape in CASES.items():
        print(f"{name}: {rates(int(sys.argv[1]) if sys.argv[1:] else 100, **shape)}", flush=True)
