"""TLS, SASL and ACLs, against a broker that demands them."""

import json
import subprocess
import time
from base64 import b64encode, urlsafe_b64encode

import pytest
from msgspec.structs import replace

from tests.feeds.servers import Site, as_json
from tests.support.kafka import fresh_topic, own_kafka
from tests.support.workers import eventually
from tests.worker.helpers import post, publish
from tickertone.broker import client_options, consumer_lag, ensure_topic
from tickertone.broker.admin import admin_client
from tickertone.errors import TickertoneError
from tickertone.settings.kafka import KafkaSettings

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
        "listener.name.sasl_ssl.sasl.enabled.mechanisms": "PLAIN,OAUTHBEARER",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": (
            f'{MODULES}.plain.PlainLoginModule required user_feeder="{PASSWORD}" '
            f'user_reader="{PASSWORD}" user_writer="{PASSWORD}";'
        ),
        # Kafka's own check of unsigned tokens: their shape, expiry and scope.
        "listener.name.sasl_ssl.oauthbearer.sasl.jaas.config": (
            f"{MODULES}.oauthbearer.OAuthBearerLoginModule required "
            'unsecuredLoginStringClaim_sub="kafka" unsecuredValidatorRequiredScope="posts";'
        ),
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:feeder;User:CN=kafka",
        "listener.name.sasl_plaintext.sasl.enabled.mechanisms": "SCRAM-SHA-512,PLAIN",
        "listener.name.sasl_plaintext.plain.sasl.jaas.config": (
            f'{MODULES}.plain.PlainLoginModule required user_feeder="{PASSWORD}";'
        ),
        "listener.name.sasl_plaintext.scram-sha-512.sasl.jaas.config": (
            f"{MODULES}.scram.ScramLoginModule required;"
        ),
    }
    with own_kafka(["SSL", "SASL_SSL", "SASL_PLAINTEXT"], properties) as kafka:
        with admin_client(fresh_topic(kafka.address)) as admin:
            user = UserScramCredentialUpsertion("feeder", ScramMechanism.SCRAM_SHA_512, PASSWORD)
            admin.alter_user_scram_credentials([user])
        yield kafka


def token(lifetime=3600):
    """An unsigned JWT."""
    claims = {"sub": "feeder", "scope": "posts", "exp": time.time() + lifetime}
    parts = (urlsafe_b64encode(json.dumps(each).encode()) for each in ({"alg": "none"}, claims))
    return "".join(f"{part.decode().rstrip('=')}." for part in parts)


@pytest.fixture
def issuer():
    with Site() as site:
        site.add("/token", as_json({"access_token": token(), "expires_in": 3600}))
        yield site


def through(issuer):
    return {"sasl_mechanism": "OAUTHBEARER", "oauth_token_url": f"{issuer.url}/token", **LOGIN}


@pytest.fixture
def secured(broker, keys, issuer):
    """Working settings for each listener."""
    trust = {"ca_file": str(keys / "cert.pem")}
    options = {
        "SSL": {**trust, "cert_file": trust["ca_file"], "key_file": str(keys / "key.pem")},
        "SASL_SSL": {**trust, **LOGIN},
        "SASL_PLAINTEXT": {"sasl_mechanism": "SCRAM-SHA-512", **LOGIN},
    }
    found = {name: fresh_topic(broker.addresses[name], **each) for name, each in options.items()}
    return found | {"OAUTHBEARER": replace(found["SASL_SSL"], **through(issuer))}


@pytest.mark.parametrize("listener", ["SSL", "SASL_SSL", "SASL_PLAINTEXT", "OAUTHBEARER"])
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


def test_a_token_is_asked_for_as_oauth_says_and_kept_until_it_is_old(secured, issuer):
    brief = as_json({"access_token": token(), "expires_in": 0})
    issuer.replies["/token"].insert(0, brief)

    publish(replace(secured["OAUTHBEARER"], oauth_scope="posts"), post(1))

    _, request = issuer.requests
    assert request.body == b"grant_type=client_credentials&scope=posts"
    assert request.headers["Authorization"].split()[1].encode() == b64encode(b"feeder:open-sesame")


def test_a_token_file_is_read_for_each_connection(secured, tmp_path):
    file = tmp_path / "token"
    source = {"oauth_token_file": str(file), "oauth_extensions": ("logicalCluster=one",)}
    settings = replace(
        secured["OAUTHBEARER"], oauth_token_url=None, username=None, password=None, **source
    )
    file.write_text(expired := token(-3600))
    with pytest.raises(TickertoneError) as refusal:
        ensure_topic(replace(settings, connect_timeout=1))
    assert expired not in str(refusal.value)

    file.write_text(token() + "\r\n")
    publish(settings, post(1))

    assert sum(consumer_lag(settings, "new").values()) == 1


def test_an_issuers_refusal_is_named_without_the_secret(issuer):
    issuer.add("/token", as_json({"error": "invalid_client", "got": PASSWORD}, 401))
    with pytest.raises(TickertoneError, match=r"answered 401 invalid_client$"):
        client_options(KafkaSettings(**through(issuer)))


def test_the_documented_acls_are_enough(start_worker, broker, secured, tmp_path):
    from kafka import admin as acl

    reader, writer = (replace(secured["SASL_SSL"], username=name) for name in ("reader", "writer"))
    with pytest.raises(TickertoneError, match="may not create it"):
        ensure_topic(writer)
    grants = [
        ("writer", "CREATE", "TOPIC", writer.topic, "LITERAL"),
        ("writer", "WRITE", "TOPIC", writer.topic, "LITERAL"),
        ("reader", "READ", "TOPIC", writer.topic, "LITERAL"),
        ("reader", "READ", "GROUP", "tickertone-", "PREFIXED"),
    ]
    with admin_client(fresh_topic(broker.address)) as admin:
        for user, operation, kind, name, match in grants:
            on = acl.ResourcePattern(
                acl.ResourceType[kind], name, acl.ACLResourcePatternType[match]
            )
            allowed = acl.ACLOperation[operation], acl.ACLPermissionType.ALLOW
            admin.create_acls([acl.ACL(f"User:{user}", "*", *allowed, on)])
    publish(writer, post(1))

    worker = start_worker(str(tmp_path / "x.db"), reader, "--until-caught-up").finish()

    assert worker.fields("read")["kept"] == 1
    assert "Authoriz" not in worker.log


@pytest.mark.parametrize(
    "login", [LOGIN, {"sasl_mechanism": "OAUTHBEARER", "oauth_token_file": "token"}]
)
def test_no_secret_leaves_this_machine_unencrypted_unasked(login):
    """Only options are built here; nothing connects."""
    away = KafkaSettings(brokers=("localhost:9092", "kafka.invalid:9092"), **login)
    with pytest.raises(TickertoneError, match=r"travel to kafka\.invalid unencrypted"):
        client_options(away, asynchronous=True)
    for change in {"tls": True}, {"allow_plaintext": True}, {"brokers": ("[::1]:9092",)}:
        options = client_options(replace(away, **change), asynchronous=True)
        assert options["security_protocol"].startswith("SASL_")


def test_a_client_secret_needs_https():
    oauth = {"sasl_mechanism": "OAUTHBEARER", "oauth_token_url": "http://login.invalid/token"}
    with pytest.raises(TickertoneError, match="use https"):
        client_options(KafkaSettings(tls=True, **oauth, **LOGIN), asynchronous=True)


def test_a_local_broker_cannot_pass_a_password_on_to_another_machine(secured, monkeypatch):
    """The broker is reached as localhost, and names itself by an address that counts as remote."""
    monkeypatch.setattr("tickertone.broker.connection.is_loopback", lambda at: at == "localhost")
    settings = replace(secured["SASL_PLAINTEXT"], sasl_mechanism="PLAIN")
    by_name = (settings.brokers[0].replace("127.0.0.1", "localhost"),)
    with pytest.raises(TickertoneError, match=r"travel to 127\.0\.0\.1 unencrypted"):
        ensure_topic(replace(settings, brokers=by_name))
