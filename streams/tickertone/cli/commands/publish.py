"""`tickertone publish`: archives to Kafka."""

import click

from tickertone.cli import options, output
from tickertone.cli.options import reading
from tickertone.errors import TickertoneError
from tickertone.progress import progress
from tickertone.settings import Settings


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@options.kafka
@options.setting(
    "--partitions", "kafka.partitions", type=int, help="If the topic is new.  [default: 6]"
)
@reading
@options.as_json
@options.pass_settings
def publish(settings: Settings, files: tuple[str, ...], as_json: bool) -> None:
    """Send archives to Kafka, for workers to store.

    Reads whatever `replay` reads, and creates the topic if it is absent. Sending a post again
    is harmless, so after a failure just run the command again.

    \b
    Example:
      tickertone publish tweets.jsonl.zst --brokers localhost:9092
    """
    from tickertone.broker import Publisher
    from tickertone.broker.archives import publish_chunks
    from tickertone.feeds.files import publish_spool
    from tickertone.reading import input_size, read_chunks

    size = input_size(files)
    with Publisher(settings.kafka) as publisher, progress("Publishing", size) as advance:
        chunks = read_chunks(files, settings.reading, advance)
        found = publish_chunks(publisher, chunks, settings.reading)
        publish_spool(publisher, settings)
    problems = [f"{each.origin}: {each.message}" for each in found]
    topic = settings.kafka.topic
    if as_json:
        output.print_json({"topic": topic, "published": publisher.delivered, "problems": problems})
    elif publisher.delivered:
        click.echo(f"Published {publisher.delivered:,} records to {topic}.")
    for problem in problems[:-1]:
        output.note(f"Error: {problem}")
    if problems or not publisher.delivered:
        raise TickertoneError(output.plain(problems[-1]) if problems else "no records to publish")
