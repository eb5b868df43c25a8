"""The faults. Each is called while `cluster.in_flight` is being published."""

import signal
import time

from tests.support.workers import eventually
from tickertone.broker.admin import admin_client


def kill_worker(cluster):
    cluster.take_worker().kill()


def terminate_worker(cluster):
    with cluster.take_worker() as worker:
        worker.terminate()


def add_worker(cluster):
    cluster.start_worker()


def crash_between_commits(cluster):
    """Die once the database has committed, and before Kafka has."""

    def died():
        cluster.publish([b'{"limit": {"track": 1}}'], seconds=0)  # In case it has nothing left.
        return worker.process.poll() is not None

    with cluster.take_worker() as worker:
        worker.signal(signal.SIGUSR1)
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
}
