"""Flags of the commands that talk to Kafka. Credentials have none: `ps` would show them."""

from tickertone.cli.options import setting, together

kafka = together(
    setting(
        "--brokers",
        "kafka.brokers",
        metavar="HOST:PORT",
        multiple=True,
        help="Kafka's bootstrap servers.  [default: 127.0.0.1:9092]",
    ),
    setting("--topic", "kafka.topic", metavar="NAME", help="[default: tickertone-posts]"),
)
