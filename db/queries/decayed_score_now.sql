-- Each ticker's decayed score right now: `net` and `buzz` as `tickertone signals --at now` has them.
-- A post's weight halves every 16 hours, and it counts for ten half-lives.
WITH weighted AS (
    SELECT ticker, power(2.0, -age_hours / 16) AS weight,
           CASE WHEN score > 3 THEN 3 WHEN score < -3 THEN -3 ELSE score END AS clipped
    FROM recent_mentions
    WHERE scorer = 'bing' AND age_hours < 10 * 16
)
SELECT ticker, sum(weight * clipped) AS net, sum(weight) AS buzz
FROM weighted
GROUP BY ticker
ORDER BY net DESC;
