"""The `calls` relation."""

import sqlalchemy as sa
from alembic import op

from tickertone.store.migrations.columns import NAME, TIME

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "calls",
        sa.Column("ticker", NAME, primary_key=True),
        sa.Column("tones", NAME, primary_key=True),
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("held_at", TIME),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("questions", sa.Integer, nullable=False),
        sa.Column("answers", sa.Integer, nullable=False),
        sa.Column("global_tone", sa.Double, nullable=False),
        sa.Column("majority_tone", sa.Double),
        sa.Column("weighted_tone", sa.Double),
        sa.Column("baseline_tone", sa.Double, nullable=False),
        sa.Column("winning", sa.Text, nullable=False),
        sa.Column("losing", sa.Text, nullable=False),
        sa.Column("tones_version", sa.Text, nullable=False),
    )
