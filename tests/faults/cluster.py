"""One to three workers on a Kafka and a Postgres of their own."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import count, islice

from tests.faults.posts import extra_records
from tests.support.databases import run_sql
from tests.support.kafka import fresh_topic
from tests.support.workers import Worker, environment, eventually
from tickertone.broker import Publisher, consumer_lag, ensure_topic
from tickertone.errors import TickertoneError
from tickertone.worker.reader import topic_id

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
        self.extra, self._numbers = [], count()
        self.scorers, self.baseline_days, self.prunings = ["bing"], 20, 0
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

    def staff(self, at_least=1, at_most=3):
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

    def publish_extra(self, counted=True, **fields):
        """Publish new posts. Sending old ones again would repair any earlier loss."""
        records = list(extra_records(islice(self._numbers, 200), **fields))
        self.extra += records if counted else []
        self.publish(records, seconds=0.2)

    def command(self, *arguments):
        done = subprocess.run(
            [sys.executable, "-m", "tickertone", *map(str, arguments)],
            cwd=self.folder,
            env=environment(self.topic),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr

    def beside_workers(self, *arguments):
        """Run a command on the database while posts keep coming."""
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(self.command, *arguments, "--db", self.db)
            while wait([running], timeout=0.2).not_done:
                self.publish_extra()
            running.result()

    def replay(self, records, db, *flags):
        path = self.folder / "replayed.jsonl"
        path.write_bytes(b"\n".join(records))
        self.command("replay", path, "--db", db, *flags)

    def lag(self):
        return consumer_lag(self.topic, GROUP)

    def catch_up(self):
        """Wait until the database itself says that it holds all that was published."""
        self.publishing.result()
        ends = consumer_lag(self.topic, "a group that reads nothing")
        stored = f"SELECT sum(next_offset) FROM positions WHERE topic_id = '{topic_id(self.topic)}'"
        self.workers[0].until(lambda: run_sql(self.db, stored) == [(sum(ends.values()),)])

    def drain(self):
        """Let the surviving workers finish unaided. The last one only brings z up to date."""
        self.staff()
        self.catch_up()
        self.workers[0].until(lambda: not any(self.lag().values()))
        for worker in self.workers:
            worker.until(lambda worker=worker: worker.metric("tickertone_lag") == 0)
        self.staff(at_most=0)
        self.start_worker("--until-caught-up").finish()
