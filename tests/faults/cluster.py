"""One to three workers on a Kafka and a Postgres of their own."""

import subprocess
import sys
import time

from tests.support.kafka import fresh_topic
from tests.support.workers import Worker, environment, eventually
from tickertone.broker import Publisher, consumer_lag, ensure_topic
from tickertone.errors import TickertoneError

GROUP = "faults"


class Cluster:
    def __init__(self, folder, kafka, postgres, rng, module):
        self.folder, self.kafka, self.postgres, self.rng = folder, kafka, postgres, rng
        self.module = module
        self.db = postgres.new_database()
        self.topic = fresh_topic(kafka.address, partitions=4)
        self.workers = []
        self.in_flight = []
        self.publishing = None
        ensure_topic(self.topic)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self.workers:
            worker.kill()

    def start_worker(self, *flags):
        settings = {"module": self.module, "group": GROUP, "session_timeout": 3}
        self.workers.append(Worker(self.folder, self.db, self.topic, *flags, **settings))
        return self.workers[-1]

    def settle(self, at_least=1, at_most=3):
        """Wait until every worker is consuming. One that has died unbidden fails the run."""
        while len(self.workers) < at_least:
            self.start_worker()
        for worker in self.workers:
            worker.ready()
        while len(self.workers) > at_most:
            self.take_worker().terminate()

    def take_worker(self):
        return self.workers.pop(self.rng.randrange(len(self.workers)))

    def publish(self, records, seconds):
        """Trickle the records in, for about `seconds`. After a failure, send them all again."""
        step = len(records) // 20 + 1

        def sent():
            try:
                with Publisher(self.topic) as publisher:
                    for start in range(0, len(records), step):
                        publisher.send(records[start : start + step])
                        time.sleep(seconds / 20)
            except TickertoneError:
                return False
            return True

        eventually(sent)

    def replay(self, records, db):
        path = self.folder / "replayed.jsonl"
        path.write_bytes(b"\n".join(records))
        command = [sys.executable, "-m", "tickertone", "replay", path, "--db", db]
        done = subprocess.run(
            command, cwd=self.folder, env=environment(self.topic), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr

    def lag(self):
        return consumer_lag(self.topic, GROUP)

    def drain(self):
        """Let the surviving workers finish unaided. The last one only brings z up to date."""
        self.settle()
        self.workers[0].until(lambda: not any(self.lag().values()))
        for worker in self.workers:
            worker.until(lambda worker=worker: worker.metric("tickertone_lag") == 0)
        self.settle(at_most=0)
        self.start_worker("--until-caught-up").finish()
