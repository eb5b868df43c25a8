"""Alembic runs this with the connection of an open transaction."""

from alembic import context

from tickertone.store.migrations import VERSION_TABLE

context.configure(context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
