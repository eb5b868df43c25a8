"""A throwaway Apache Kafka on loopback, or the one that TICKERTONE_TEST_KAFKA names.

Outside pytest: `with Kafka() as kafka: ...`, then use `kafka.address`.
"""

import os
import shutil
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest

from tests.support.data import CACHE
from tests.support.databases import free_port
from tests.support.workers import eventually
from tickertone.settings.kafka import KafkaSettings

VERSION = "4.4.0"
POM = f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>tickertone</groupId><artifactId>test-kafka</artifactId><version>1</version>
<dependencies>
<dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
<version>{VERSION}</version></dependency>
<dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId>
<version>1.7.36</version></dependency>
</dependencies></project>"""
JVM = ["-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
PROPERTIES = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "auto.create.topics.enable": "false",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "log.cleaner.backoff.ms": 200,
    "log.cleaner.dedupe.buffer.size": 4 * 2**20,
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 6000,
}


class KafkaMissing(RuntimeError):
    """There is no way to run Kafka here."""


def class_path():
    """Kafka's jars, which Maven fetches once."""
    jars = CACHE / f"kafka-{VERSION}"
    if not shutil.which("java") or not (jars.exists() or shutil.which("mvn")):
        raise KafkaMissing("install Java 25 and Maven, or set TICKERTONE_TEST_KAFKA to HOST:PORT")
    if not jars.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            Path(folder, "pom.xml").write_text(POM)
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies"
            maven = subprocess.run(
                ["mvn", "-q", "-B", goal], cwd=folder, capture_output=True, text=True
            )
            if maven.returncode:
                raise KafkaMissing(f"Maven could not fetch Kafka: {maven.stdout[:500]}")
            if not jars.exists():
                Path(folder, "target", "dependency").rename(jars)
    return f"{jars}/*"


class Kafka:
    """One KRaft node. Its data and ports outlive `stop()`, so that it can be restarted.

    `protocols` are listeners besides PLAINTEXT; `addresses` has the address of each.
    """

    def __init__(self, protocols=(), properties=None):
        self._java = ["java", *JVM, "-cp", class_path()]
        self._folder = Path(tempfile.mkdtemp(prefix="tickertone-kafka-"))
        self._config = self._folder / "server.properties"
        self._process = None
        names = ["PLAINTEXT", *protocols, "CONTROLLER"]
        self.addresses = {name: f"127.0.0.1:{free_port()}" for name in names}
        self.address = self.addresses["PLAINTEXT"]
        properties = {
            **PROPERTIES,
            "log.dirs": self._folder / "data",
            "listeners": ",".join(f"{name}://{at}" for name, at in self.addresses.items()),
            "listener.security.protocol.map": ",".join(
                f"{name}:{name.replace('CONTROLLER', 'PLAINTEXT')}" for name in names
            ),
            "controller.quorum.voters": f"1@{self.addresses['CONTROLLER']}",
            **(properties or {}),
        }
        self._config.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))

    def __enter__(self):
        try:
            tool = ["kafka.tools.StorageTool", "format", "-t", "tickertone-tests-0000A"]
            subprocess.run(
                [*self._java, *tool, "-c", self._config], check=True, capture_output=True
            )
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop(kill=True)
        shutil.rmtree(self._folder)

    def start(self):
        log = self._folder / "kafka.log"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [*self._java, "kafka.Kafka", self._config], stdout=output, stderr=output
            )
        deadline = time.monotonic() + 300
        while "Kafka Server started" not in log.read_text():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Kafka did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.1)

    def stop(self, kill=False):
        if self._process:
            self._process.kill() if kill else self._process.terminate()
            self._process.wait()


def own_kafka(*arguments):
    """A broker that a test may stop or configure; skips the test where none can be run."""
    try:
        return Kafka(*arguments)
    except KafkaMissing as error:
        pytest.skip(str(error))


def fresh_topic(address, **settings):
    """Settings for a topic that does not exist yet. The long wait is for busy machines."""
    name = f"posts-{uuid.uuid4().hex}"
    return KafkaSettings(**{"brokers": (address,), "topic": name, "connect_timeout": 60} | settings)


def recreate_topic(topic):
    from tickertone.broker import ensure_topic
    from tickertone.broker.admin import admin_client

    with admin_client(topic) as admin:
        admin.delete_topics([topic.topic])
        eventually(lambda: topic.topic not in admin.list_topics())
    ensure_topic(topic)


@pytest.fixture(scope="session")
def kafka_address():
    if address := os.environ.get("TICKERTONE_TEST_KAFKA"):
        yield address
    else:
        with own_kafka() as kafka:
            yield kafka.address


@pytest.fixture
def topic(kafka_address):
    """`KafkaSettings` for a topic of this test's own."""
    return fresh_topic(kafka_address)
