"""Alembic runs this with the connection of a transaction that is already open."""

from alembic import context

from tickertone.store.migrations import VERSION_TABLE

context.configure(
    context.config.attributes.get("connection"),
    version_table=VERSION_TABLE,
    dialect_name="postgresql",
)
context.run_migrations()
