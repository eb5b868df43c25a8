-- The posts that drove the most negative day of all.
-- The condition on mentions.day lets the index find them, in any session's time zone.
WITH spike AS (
    SELECT * FROM sentiment
    WHERE scorer = 'bing' AND resolution = '1d' AND z IS NOT NULL
    ORDER BY z
    LIMIT 1
)
SELECT m.ticker, m.posted_at, m.score, m.handle, m.text
FROM spike s
JOIN mentions m ON m.ticker = s.ticker AND m.scorer = s.scorer
 AND m.day BETWEEN date(s.bucket) AND date(s.bucket_end)
 AND m.posted_at >= s.bucket AND m.posted_at < s.bucket_end
ORDER BY m.score, m.posted_at
LIMIT 20;
