"""An alert per bucket and direction, which can expire; companies with their name and CIK."""

import sqlalchemy as sa
from alembic import op

from tickertone.store.migrations.columns import NAME, TIME

revision = "0005"
down_revision = "0004"

KEY = ["ticker", "scorer", "resolution", "bucket", "direction"]


def upgrade() -> None:
    op.add_column("companies", sa.Column("cik", sa.BigInteger))
    op.add_column("companies", sa.Column("name", sa.Text))
    op.add_column("companies", sa.Column("exchange", NAME))
    op.add_column(
        "alerts", sa.Column("direction", sa.SmallInteger, nullable=False, server_default="1")
    )
    op.add_column("alerts", sa.Column("expired_at", TIME))
    op.add_column("alerts", sa.Column("error", sa.Text))
    op.execute("UPDATE alerts SET direction = -1 WHERE z < 0")
    op.drop_index("alerts_due")
    with op.batch_alter_table("alerts", naming_convention={"pk": "alerts_pkey"}) as alerts:
        alerts.alter_column("direction", server_default=None)  # So that older workers fail.
        alerts.drop_constraint("alerts_pkey")
        alerts.create_primary_key("alerts_pkey", KEY)
    where = sa.text("delivered_at IS NULL AND expired_at IS NULL")
    op.create_index("alerts_due", "alerts", ["due_at"], postgresql_where=where, sqlite_where=where)
