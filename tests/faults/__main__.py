"""`python -m tests.faults`, which `make faults` runs."""

import sys

import click

from tests.faults.proof import prove


@click.command(context_settings={"show_default": True})
@click.option("--posts", default=500_000)
@click.option("--faults", default=100)
@click.option("--seed", default=1)
@click.option("--commit-early", is_flag=True, help="Use workers that lose posts, and so fail.")
def main(posts, faults, seed, commit_early):
    """Inject faults while posts flow through workers, then compare with a clean replay."""
    module = "tests.faults.hasty" if commit_early else "tests.faults.rigged"
    verdict = prove(posts, faults, seed, module=module, say=click.echo)
    outcome = f"differ in {' and '.join(verdict.differing)}" if verdict.differing else "are equal"
    click.echo(f"{posts} records, {verdict.mentions} mentions: workers and replay {outcome}")
    click.echo(f"{faults} faults, {verdict.lost} lost, {verdict.doubled} doubled")
    sys.exit(bool(verdict.lost or verdict.doubled or verdict.differing))


if __name__ == "__main__":
    main()
