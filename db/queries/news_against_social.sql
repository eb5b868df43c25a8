-- The days on which the news and social media disagreed most about a ticker.
-- Each channel's z is against its own baseline, so the two can be compared.
SELECT news.ticker, news.bucket, news.z AS news_z, social.z AS social_z
FROM sentiment_by_channel news
JOIN sentiment_by_channel social USING (ticker, scorer, resolution, bucket)
WHERE scorer = 'bing' AND resolution = '1d' AND news.z * social.z < 0
  AND news.channel = 'news' AND social.channel = 'social'
ORDER BY abs(news.z - social.z) DESC
LIMIT 20;
