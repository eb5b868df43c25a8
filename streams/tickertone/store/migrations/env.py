"""Alembic runs this with an open transaction's connection, or with a dialect to write SQL for."""

from alembic import context

from tickertone.store.migrations import VERSION_TABLE

context.configure(version_table=VERSION_TABLE, **context.config.attributes)
context.run_migrations()
