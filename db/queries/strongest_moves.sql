-- The most unusual hours of the last week that has data.
-- z already allows for a bucket's size, so no minimum of posts is needed.
SELECT ticker, bucket, posts, mean, z, volume_z
FROM sentiment
WHERE scorer = 'bing' AND resolution = '1h' AND z IS NOT NULL
  AND bucket > (SELECT max(bucket) FROM sentiment WHERE resolution = '1h') - interval '7 days'
ORDER BY abs(z) DESC
LIMIT 20;
