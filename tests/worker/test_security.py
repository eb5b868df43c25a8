"""TLS and SASL, against a broker that demands them."""

import subprocess

import pytest
from msgspec.structs import replace

from tests.support.kafka import fresh_topic, own_kafka
from tests.support.workers import eventually
from tests.worker.helpers import post, publish
from tickertone.broker import ensure_topic
from tickertone.broker.admin import admin_client
from tickertone.errors import TickertoneError

PASSWORD = "open-sesame"
LOGIN = {"username": "feeder", "password": PASSWORD}
MODULES = "org.apache.kafka.common.security"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """One self-signed certificate, for the broker, its client and their authority."""
    folder = tmp_path_factory.mktemp("keys")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -days 2"
    names = ["-subj", "/CN=kafka", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], cwd=folder, check=True, capture_output=True)
    both = (folder / "key.pem").read_text() + (folder / "cert.pem").read_text()
    (folder / "both.pem").write_text(both)
    return folder


@pytest.fixture(scope="module")
def broker(keys):
    from kafka.admin import ScramMechanism, UserScramCredentialUpsertion

    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": keys / "both.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": keys / "cert.pem",
        "listener.name.ssl.ssl.client.auth": "required",
        "listener.name.sasl_ssl.sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": (
            f'{MODULES}.plain.PlainLoginModule required user_feeder="{PASSWORD}";'
        ),
        "listener.name.sasl_plaintext.sasl.enabled.mechanisms": "SCRAM-SHA-512",
        "listener.name.sasl_plaintext.scram-sha-512.sasl.jaas.config": (
            f"{MODULES}.scram.ScramLoginModule required;"
        ),
    }
    with own_kafka(["SSL", "SASL_SSL", "SASL_PLAINTEXT"], properties) as kafka:
        with admin_client(fresh_topic(kafka.address)) as admin:
            user = UserScramCredentialUpsertion("feeder", ScramMechanism.SCRAM_SHA_512, PASSWORD)
            admin.alter_user_scram_credentials([user])
        yield kafka


@pytest.fixture
def secured(broker, keys):
    """Working settings for each listener."""
    trust = {"ca_file": str(keys / "cert.pem")}
    options = {
        "SSL": {**trust, "cert_file": trust["ca_file"], "key_file": str(keys / "key.pem")},
        "SASL_SSL": {**trust, **LOGIN},
        "SASL_PLAINTEXT": {"sasl_mechanism": "SCRAM-SHA-512", **LOGIN},
    }
    return {name: fresh_topic(broker.addresses[name], **each) for name, each in options.items()}


@pytest.mark.parametrize("listener", ["SSL", "SASL_SSL", "SASL_PLAINTEXT"])
def test_posts_flow_through_a_secured_listener(start_worker, secured, listener, tmp_path):
    publish(secured[listener], post(1))

    worker = start_worker(str(tmp_path / "x.db"), secured[listener], "--until-caught-up").finish()

    assert worker.fields("read")["kept"] == 1
    assert PASSWORD not in worker.log


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"password": "mistaken"}, "SaslAuthenticationFailed"),
        ({"ca_file": None, "tls": True}, "CERTIFICATE_VERIFY_FAILED"),
        ({"ca_file": "absent.pem"}, "absent.pem"),
    ],
)
def test_a_refusal_names_its_cause_and_no_secret(secured, change, cause):
    settings = replace(secured["SASL_SSL"], connect_timeout=1, **change)

    def refusal():
        with pytest.raises(TickertoneError) as raised:
            ensure_topic(settings)
        assert settings.password not in str(raised.value)
        return str(raised.value)

    eventually(lambda: cause in refusal())  # A busy broker may take over a second to refuse.
