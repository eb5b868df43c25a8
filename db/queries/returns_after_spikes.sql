-- Mean returns on the day of a spike and on the next.
-- This has no error bars; `tickertone correlate` says whether to believe it.
SELECT CASE WHEN z > 2 THEN 'positive' WHEN z < -2 THEN 'negative' ELSE 'calm' END AS mood,
       count(*) AS days, avg(day_return) AS same_day, avg(next_return) AS next_day
FROM sentiment_prices
WHERE scorer = 'bing' AND z IS NOT NULL
GROUP BY mood
ORDER BY mood;
