-- The last complete hour that each ticker had at a given moment.
-- A backtest compares with bucket_end: a bucket that has only started holds later posts.
SELECT DISTINCT ON (ticker) ticker, bucket_end, posts, z
FROM sentiment
WHERE scorer = 'bing' AND resolution = '1h' AND bucket_end <= '2025-02-03 14:30:00+00'
ORDER BY ticker, bucket_end DESC;
