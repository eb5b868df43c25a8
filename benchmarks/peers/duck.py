"""DuckDB SQL on all cores: `python -m benchmarks.peers.duck FILE [URL | NAME.duckdb]`."""

import json
import sys
import tempfile
from pathlib import Path

import duckdb

from benchmarks.peers import rules
from benchmarks.peers.sink import Sink

TWEETS = """
    SELECT id_str, created_at, "user" AS u,
           coalesce(retweeted_status.extended_tweet.full_text, retweeted_status.text,
                    extended_tweet.full_text, text) AS raw
    FROM read_ndjson($file, ignore_errors = true, columns = {
        id_str: 'TEXT', created_at: 'TEXT', text: 'TEXT', lang: 'TEXT',
        extended_tweet: 'STRUCT(full_text TEXT)',
        retweeted_status: 'STRUCT(text TEXT, extended_tweet STRUCT(full_text TEXT))',
        "user": 'STRUCT(id_str TEXT, screen_name TEXT, followers_count INT8, statuses_count INT8)'})
    WHERE coalesce(lang, 'en') = 'en' AND contains(raw, '$')"""
TABLE = """
    SELECT id AS id_str, created_at, text AS raw,
           {'id_str': author, 'screen_name': author, 'followers_count': 0, 'statuses_count': 0} AS u
    FROM %s WHERE contains(raw, '$')"""
SOURCES = {
    ".csv": TABLE % "read_csv($file, all_varchar = true)",
    ".parquet": TABLE % "read_parquet($file)",
}
BUCKETS = """
CREATE TABLE sentiment AS
SELECT ticker, size, time_bucket(size, posted_at) AS bucket, count(*) AS posts, sum(s) AS total,
       sum(s * s) AS squares, count_if(s > 0) AS positive, count_if(s < 0) AS negative
FROM (SELECT *, greatest(-3, least(3, score)) AS s FROM kept),
     (VALUES (INTERVAL 1 HOUR), (INTERVAL 1 DAY)) sizes (size)
GROUP BY ALL"""
MENTIONS = r"""
WITH tweets AS (SOURCE
), tagged AS (
    SELECT *, list_distinct(regexp_extract_all(upper(raw), $cashtag, 1)) AS symbols FROM tweets
), posts AS MATERIALIZED (
    SELECT id_str::UBIGINT AS post, id_str, u, symbols,
           strptime(created_at, '%a %b %d %H:%M:%S +0000 %Y') AS posted_at,
           replace(replace(replace(raw, '&lt;', '<'), '&gt;', '>'), '&amp;', '&') AS text,
           (hash(regexp_replace(lower(text), $dressing, '', 'g')) >> 1)::INT8 AS fingerprint
    FROM tagged WHERE len(symbols) BETWEEN 1 AND $most
), scores AS (
    SELECT post, sum(value)::INT AS score
    FROM (SELECT DISTINCT post, word, value
          FROM (SELECT post, unnest(regexp_extract_all(
                    regexp_replace(lower(text), $not_words, ' ', 'g'), $word)) AS word FROM posts)
          JOIN lexicon USING (word))
    GROUP BY post
), mentions AS (
    SELECT coalesce(renames.ticker, symbol) AS ticker, p.*
    FROM (SELECT *, translate(unnest(symbols), '-_', '..') AS symbol FROM posts) p
    LEFT JOIN renames USING (symbol)
)
SELECT DISTINCT ON (ticker, day, fingerprint)
       ticker, posted_at::DATE AS day, fingerprint, posted_at, id_str, u.id_str AS author,
       u.followers_count, u.statuses_count, text, coalesce(score, 0) AS score
FROM mentions LEFT JOIN scores USING (post)
ANTI JOIN accounts ON account = ticker || ' ' || lower(u.screen_name)
ORDER BY posted_at, id_str"""


def table(name, **columns):
    """One JSON parameter a column: DuckDB binds Python lists slowly."""
    unnested = ", ".join(f"unnest(from_json(${each}, '[\"TEXT\"]')) AS {each}" for each in columns)
    values = {column: json.dumps(list(each)) for column, each in columns.items()}
    db.execute(f"CREATE TABLE {name} AS SELECT {unnested}", values)


file, target = sys.argv[1], "".join(sys.argv[2:])
own_file = target.endswith(".duckdb")
db = duckdb.connect(target if own_file else ":memory:", config={"preserve_insertion_order": False})
lexicon, renames = rules.LISTS["lexicon"], rules.LISTS["renames"]
table("lexicon", word=lexicon, value=lexicon.values())
table("renames", symbol=renames, ticker=renames.values())
table("accounts", account=rules.LISTS["accounts"])
db.execute("ALTER TABLE lexicon ALTER value TYPE INT")
db.execute("SET enable_progress_bar = false")
db.execute(
    "CREATE TABLE kept AS" + MENTIONS.replace("SOURCE", SOURCES.get(Path(file).suffix, TWEETS)),
    {
        "file": file,
        "cashtag": rules.CASHTAG,
        "dressing": rules.DRESSING,
        "not_words": rules.NOT_WORDS,
        "word": rules.WORD,
        "most": rules.MAX_CASHTAGS,
    },
)
if own_file:
    db.execute(BUCKETS)
    db.execute("CHECKPOINT")
elif target:
    with tempfile.NamedTemporaryFile(suffix=".csv") as rows:
        db.execute(f"COPY kept TO '{rows.name}' (HEADER false, USE_TMP_FILE false)")
        sink = Sink(target)
        sink.write_csv(rows)
    sink.finish()
print(db.sql("SELECT count(*) FROM kept").fetchall()[0][0])
