"""Write a batch: its delete notices, then a transaction for each shard of its mentions."""

from collections.abc import Iterator, Mapping

import polars as pl

from tickertone.pipeline.batch import Batch
from tickertone.settings.companies import Company
from tickertone.store.activity import note_activity
from tickertone.store.catalog import Catalog, check_generation
from tickertone.store.database import Database
from tickertone.store.dead_letters import set_aside, sweep_letters
from tickertone.store.erasures import record_notices, sweep
from tickertone.store.mentions import Posts, write_mentions
from tickertone.store.positions import Progress, advance_positions


def write_batch(
    db: Database,
    batch: Batch,
    catalog: Catalog,
    companies: Mapping[str, Company],
    progress: Progress | None = None,
) -> Iterator[pl.DataFrame]:
    """Yield the mentions that each shard gained, once they are committed.

    Shards are taken in whatever order they are free, or all at once by a writer that is alone.
    What belongs to the batch as a whole, Kafka's positions included, goes with the last. Writing a
    batch again, or the rest of one, is harmless.
    """
    posts, erased = Posts(batch.posts), 0
    resolutions = catalog.settings["resolutions"]
    with db.connect() as connection:
        alone = db.is_only_writer(connection)
        parts = {0: batch.mentions} if alone else db.by_shard(batch.mentions)
        waiting = set(db.shards if alone or batch.deletes.height else parts)
        if batch.deletes.height:
            with db.write_shard(db.shards, connection) as tx:
                check_generation(tx, catalog)
                record_notices(tx, batch.deletes)
        while True:
            last, added = alone or len(waiting) <= 1, batch.mentions.clear()
            with db.write_shard(waiting or db.shards, connection, last, together=alone) as tx:
                check_generation(tx, catalog)
                if len(mentions := parts.get(tx.shard, added)):
                    added = write_mentions(tx, mentions, posts, resolutions, companies)
                if last:
                    if batch.deletes.height:
                        erased = sweep(tx, batch.deletes) + sweep_letters(tx, batch.deletes)
                    set_aside(tx, batch.dead_letters)
                    note_activity(tx, batch.activity)
                    if progress:
                        advance_positions(tx, progress)
            yield added
            if last:
                break
            waiting.remove(tx.shard)
    if erased:
        db.scrub()
