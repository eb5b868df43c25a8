"""The definitions in docs/concepts.md, written as plainly and slowly as they read."""

import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from math import log, sqrt
from statistics import fmean, stdev

from tickertone.scorers.bing import word_list


def mentions(posts):
    """(ticker, time, date only, score) for the earliest copy of each text, ticker and day."""
    kept = {}
    for post in posts:
        date_only = len(post["created_at"]) == 10
        at = datetime.fromisoformat(post["created_at"] + ("T23:59:59Z" if date_only else ""))
        text = re.sub(r"^rt @\w+:", "", post["text"].lower())
        words = set(re.findall(r"(?<![$\w])[a-z]+", text))
        score = len(words & word_list("positive")) - len(words & word_list("negative"))
        for ticker in set(re.findall(r"\$([a-z]+)", text)):
            key = ticker.upper(), at.date(), re.sub(r"[^a-z$]", "", text)
            copy = at, post["id"], date_only, score
            kept[key] = min(copy, kept.get(key, copy))
    return [(key[0], at, date_only, score) for key, (at, _, date_only, score) in kept.items()]


def z_scores(scores, baseline):
    everything = [score for bucket in baseline for score in bucket]
    n, N, k = len(scores), len(everything), len(baseline)
    if N < 30 or k < 10 or stdev(everything) == 0:
        return None, None
    mu, sigma, rho = fmean(everything), stdev(everything), 0
    if k < N:
        msb = sum(len(bucket) * (fmean(bucket) - mu) ** 2 for bucket in baseline) / (k - 1)
        msw = ((N - 1) * sigma**2 - (k - 1) * msb) / (N - k)
        n0 = (N - sum(len(bucket) ** 2 for bucket in baseline) / N) / (k - 1)
        rho = min(1, max(0, (msb - msw) / (msb + (n0 - 1) * msw)))
    post_z = (fmean(scores) - mu) / sigma
    return post_z, post_z * sqrt(n / (1 + (n - 1) * rho))


def sentiment(posts, resolution):
    """{(ticker, bucket): (posts, positive, negative, mean, post_z, z, volume_z)}"""
    buckets, first_seen, rows = defaultdict(dict), {}, {}
    for ticker, at, date_only, score in sorted(mentions(posts)):
        first_seen.setdefault(ticker, at.date())
        if resolution == "1d" or not date_only:
            start = at.replace(hour=at.hour if resolution == "1h" else 0, minute=0, second=0)
            buckets[ticker].setdefault(start, []).append(max(-3, min(3, score)))
    for ticker, series in buckets.items():
        for start, scores in series.items():
            earliest = datetime.combine(start.date() - timedelta(20), datetime.min.time(), UTC)
            baseline = [bucket for at, bucket in series.items() if earliest <= at < start]
            same_time = [start - timedelta(days) for days in range(1, 21)]
            levels = [
                log(1 + len(series.get(at, [])))
                for at in same_time
                if at.date() >= first_seen[ticker]
            ]
            volume_z = None
            if len(levels) >= 10:
                volume_z = (log(1 + len(scores)) - fmean(levels)) / max(stdev(levels), 0.5)
            positive, negative = sum(s > 0 for s in scores), sum(s < 0 for s in scores)
            counts = len(scores), positive, negative
            rows[ticker, start] = *counts, fmean(scores), *z_scores(scores, baseline), volume_z
    return rows


def sessions(posts, closes):
    """{(ticker, day): (posts, mean, z)}, given each trading day's close in order."""
    days, buckets, rows = list(closes), defaultdict(list), {}
    for ticker, at, _, score in mentions(posts):
        buckets[ticker, next(day for day in days if closes[day] > at)].append(
            max(-3, min(3, score))
        )
    for (ticker, day), scores in buckets.items():
        earlier = days[: days.index(day)][-20:]
        baseline = [buckets[ticker, each] for each in earlier if (ticker, each) in buckets]
        rows[ticker, day] = len(scores), fmean(scores), z_scores(scores, baseline)[1]
    return rows
