"""The `alerts` relation, which is also their outbox."""

import sqlalchemy as sa
from alembic import op

from tickertone.store.migrations.columns import NAME, TIME

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "alerts",
        *(sa.Column(name, NAME, primary_key=True) for name in ["ticker", "scorer", "resolution"]),
        sa.Column("bucket", TIME, primary_key=True),
        sa.Column("bucket_end", TIME, nullable=False),
        sa.Column("rule", sa.Text, nullable=False),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ["posts", "authors"]),
        *(sa.Column(name, sa.Double) for name in ["z", "volume_z"]),
        sa.Column("raised_at", TIME, nullable=False),
        sa.Column("due_at", TIME, nullable=False),
        sa.Column("delivered_at", TIME),
    )
    where = sa.text("delivered_at IS NULL")
    op.create_index("alerts_due", "alerts", ["due_at"], postgresql_where=where, sqlite_where=where)
