"""The faults. Each is called while `cluster.in_flight` is being published."""

import signal
import time
from datetime import UTC, datetime, timedelta

from tests.support.kafka import recreate_topic
from tests.support.workers import eventually
from tickertone.broker.admin import admin_client

PRUNED_FROM, PRUNED_UNTIL = datetime(2020, 1, 1, tzinfo=UTC), datetime(2023, 1, 1, tzinfo=UTC)


def kill_worker(cluster):
    cluster.take_worker().kill()


def terminate_worker(cluster):
    with cluster.take_worker() as worker:
        worker.terminate()


def add_worker(cluster):
    cluster.start_worker()


def crash_between_commits(cluster):
    """Die once the database has committed, and before Kafka has."""
    _crash(cluster, signal.SIGUSR1)


def crash_between_shards(cluster):
    """Die with a part of a batch committed."""
    _crash(cluster, signal.SIGHUP)


def _crash(cluster, number):
    def died():
        cluster.publish_extra()  # In case it has nothing left.
        return worker.process.poll() is not None

    with cluster.take_worker() as worker:
        worker.signal(number)
        eventually(died)
        worker.finish(-signal.SIGKILL)


def freeze_worker(cluster):
    """It wakes, with whatever it was holding, after its partitions have gone to the others."""
    frozen, *others = cluster.rng.sample(cluster.workers, len(cluster.workers))
    frozen.signal(signal.SIGSTOP)
    partitions = len(cluster.lag())
    others[0].until(lambda: sum(len(each.report()["partitions"]) for each in others) == partitions)
    time.sleep(cluster.rng.uniform(0, 2))
    frozen.signal(signal.SIGCONT)


def restart_postgres(cluster):
    cluster.postgres.restart(cluster.rng.choice(["fast", "immediate"]))


def kill_worker_in_outage(cluster):
    """It dies holding batches that it has fetched and could not store."""
    cluster.postgres.stop("immediate")
    cluster.publishing.result()
    time.sleep(1)
    kill_worker(cluster)
    cluster.postgres.start()


def restart_kafka(cluster):
    cluster.kafka.stop(kill=cluster.rng.random() < 0.5)
    cluster.kafka.start()


def add_partition(cluster):
    with admin_client(cluster.topic) as admin:
        admin.create_partitions({cluster.topic.topic: len(cluster.lag()) + 1})


def replay_alongside(cluster):
    """Only the posts in flight: replaying them all would repair any earlier loss."""
    cluster.replay(cluster.in_flight, cluster.db)


def restore_backup(cluster):
    """The database goes back in time under running workers."""
    cluster.postgres.dump(cluster.db, cluster.folder / "backup")
    cluster.publish_extra()
    cluster.catch_up()
    cluster.postgres.restore(cluster.db, cluster.folder / "backup")


def lose_commits(cluster):
    """Postgres crashes with commits that it has confirmed and not yet written."""
    cluster.postgres.set(synchronous_commit="off", wal_writer_delay="10s")
    cluster.publish_extra()
    cluster.catch_up()
    cluster.postgres.configure(synchronous_commit="on", wal_writer_delay="200ms")
    cluster.postgres.restart("immediate")


def replace_topic(cluster):
    """What nobody had read would go with the old topic, so the workers finish it first."""
    cluster.catch_up()
    recreate_topic(cluster.topic)
    cluster.publish_extra()


def rebuild(cluster):
    cluster.baseline_days = cluster.rng.randrange(12, 30)
    cluster.beside_workers("rebuild", "--baseline-days", cluster.baseline_days)


def forget(cluster):
    """The author posts before and after, and the clean replay sees none of it."""
    author = f"spammer{len(cluster.extra)}"
    cluster.publish_extra(counted=False, author=author)
    cluster.beside_workers("forget", "--author", author, "--yes")
    cluster.publish_extra(counted=False, author=author)


def rescore(cluster):
    if "tone" in cluster.scorers:
        cluster.beside_workers("forget", "--scorer", "tone", "--yes")
    cluster.scorers = ["bing", "tone"]
    cluster.beside_workers("rescore", "--scorer", "tone")


def prune(cluster):
    """Its posts are far older than the rest, none of which may be dropped for coming late."""
    cluster.prunings += 1
    day = PRUNED_FROM + timedelta(days=10 * cluster.prunings)
    cluster.publish_extra(at=int(day.timestamp()))
    cluster.catch_up()
    cluster.beside_workers("prune", "--before", day.date() + timedelta(days=9), "--yes")


# With the fewest and the most workers that each can start from.
KINDS = {
    kill_worker: (1, 3),
    terminate_worker: (1, 3),
    add_worker: (1, 2),
    crash_between_commits: (1, 3),
    freeze_worker: (2, 3),
    restart_postgres: (1, 3),
    kill_worker_in_outage: (1, 3),
    restart_kafka: (1, 3),
    add_partition: (1, 3),
    replay_alongside: (1, 3),
    crash_between_shards: (1, 3),
    restore_backup: (1, 3),
    lose_commits: (1, 3),
    replace_topic: (1, 3),
    rebuild: (1, 3),
    forget: (1, 3),
    rescore: (1, 3),
    prune: (1, 3),
}
