"""The definitions in docs/concepts.md and docs/z.md, written as plainly and slowly as they read."""

import re
from collections import defaultdict
from datetime import datetime, timedelta
from math import copysign, log, sqrt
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


def z_scores(scores, baseline, prior_mean=0.1, prior_sd=0.85, prior_rho=0.02):
    """(post_z, z) of a bucket's scores, given the scores of each baseline bucket."""
    everything = [score for bucket in baseline for score in bucket]
    n, N, k = len(scores), len(everything), len(baseline)
    mu = (sum(everything) + 20 * prior_mean) / (N + 20)
    deviations = sum((score - mu) ** 2 for score in everything)
    variance = (deviations + 20 * (prior_sd**2 + (prior_mean - mu) ** 2)) / (N + 20)
    within = sum((score - fmean(bucket)) ** 2 for bucket in baseline for score in bucket)
    rho = 1 - (within / variance + 300 * (1 - prior_rho)) / (N - k + 300)
    rho = max(rho, prior_rho / max(k, 1) ** 2)
    pairs = sum(len(bucket) * (len(bucket) - 1) for bucket in baseline)
    error = (1 + (n - 1) * rho) / n + (N + 20 + rho * pairs) / (N + 20) ** 2
    post_z = (fmean(scores) - mu) / sqrt(variance)
    t = post_z / sqrt(error)
    excess = abs(t) - 2
    return post_z, t if excess <= 0 else copysign(2 + excess / (1 + 2 * excess / n**2), t)


def volume_z(posts, earlier_posts, baseline_days=20):
    """`earlier_posts` has a count for each baseline day since the series' first recent post."""
    if 2 * len(earlier_posts) < baseline_days:
        return None
    levels = [log(1 + count) for count in earlier_posts]
    return (log(1 + posts) - fmean(levels)) / max(stdev(levels), 0.5)


def sentiment(posts, resolution, baseline_days=20):
    """{(ticker, bucket): (posts, positive, negative, mean, post_z, z, volume_z)}"""
    buckets, rows = defaultdict(dict), {}
    for ticker, at, date_only, score in sorted(mentions(posts)):
        if resolution == "1d" or not date_only:
            start = at.replace(hour=at.hour if resolution == "1h" else 0, minute=0, second=0)
            buckets[ticker].setdefault(start, []).append(max(-3, min(3, score)))
    for ticker, series in buckets.items():
        for start, scores in series.items():
            ages = {at: (start.date() - at.date()).days for at in series if at < start}
            baseline = [series[at] for at, age in ages.items() if age <= baseline_days]
            known = max((age for age in ages.values() if age <= 2 * baseline_days), default=0)
            same_time = [
                len(series.get(start - timedelta(age), []))
                for age in range(1, min(known, baseline_days) + 1)
            ]
            rows[ticker, start] = (
                len(scores),
                sum(score > 0 for score in scores),
                sum(score < 0 for score in scores),
                fmean(scores),
                *z_scores(scores, baseline),
                volume_z(len(scores), same_time, baseline_days),
            )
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
