-- The most unusual hours of the last seven days that have data.
-- z already allows for a bucket's size, so no minimum of posts is needed.
WITH days AS (
    SELECT DISTINCT bucket FROM sentiment WHERE resolution = '1d' ORDER BY bucket DESC LIMIT 7
)
SELECT ticker, bucket, posts, mean, z, volume_z
FROM sentiment
WHERE scorer = 'bing' AND resolution = '1h' AND z IS NOT NULL
  AND bucket >= (SELECT min(bucket) FROM days)
ORDER BY abs(z) DESC
LIMIT 20;
