"""The `aspects` relation: a view of the JSON that the `aspect` scorer stores with each mention."""

from alembic import op

revision = "0004"
down_revision = "0003"

VIEW = """
CREATE VIEW aspects AS
SELECT m.ticker, m.posted_at, m.fingerprint, {aspect} AS aspect, {class} AS class, m.day, m.source,
       m.post_id, {polarity} AS polarity, CAST({score} AS DOUBLE PRECISION) AS score,
       CAST({occurrences} AS INTEGER) AS occurrences, {words} AS words
FROM mention_rows m CROSS JOIN {elements} a
WHERE m.scorer = 'aspect'"""

KEYS = ("aspect", "class", "polarity", "score", "occurrences", "words")


def upgrade() -> None:
    if op.get_context().dialect.name == "postgresql":
        elements = "jsonb_array_elements(CAST(m.detail AS jsonb) -> 'aspects')"
        fields = {key: f"(a.value ->> '{key}') COLLATE \"C\"" for key in KEYS}
    else:
        elements = "json_each(m.detail, '$.aspects')"
        fields = {key: f"json_extract(a.value, '$.{key}')" for key in KEYS}
    op.execute(VIEW.format(elements=elements, **fields))
