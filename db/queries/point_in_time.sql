-- The last complete hour that each ticker had at a given moment, if it ended in the day before.
-- A backtest compares with bucket_end: a bucket that has only started holds later posts.
WITH recent AS (
    SELECT ticker, bucket_end, posts, z,
           row_number() OVER (PARTITION BY ticker ORDER BY bucket_end DESC) AS recency
    FROM sentiment
    WHERE scorer = 'bing' AND resolution = '1h'
      AND bucket_end > '2025-02-03 14:30:00+00' AND bucket_end <= '2025-02-04 14:30:00+00'
)
SELECT ticker, bucket_end, posts, z
FROM recent
WHERE recency = 1
ORDER BY ticker;
