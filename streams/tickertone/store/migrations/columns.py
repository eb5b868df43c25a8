"""Column types that mean the same in both databases. Released migrations depend on these."""

import sqlalchemy as sa

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
"""Text that is compared and sorted bytewise."""
TIME = sa.DateTime(timezone=True)
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
