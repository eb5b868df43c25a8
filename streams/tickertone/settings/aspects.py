"""How aspects are found and judged."""

from typing import Annotated, Literal

from msgspec import Meta

from tickertone.settings.sections import Section

METHODS = ("tone", "paper", "paper-polar")
WINDOWS = (
    *(f"{side}-{size}" for side in ("before", "after", "around") for size in range(2, 7)),
    "sentence",
)


class AspectSettings(Section, frozen=True):
    """How aspects are found and judged."""

    method: Annotated[
        Literal["tone", "paper", "paper-polar"],
        Meta(description="What judges an aspect: tone, or SentiWordNet by one of two rules."),
    ] = "tone"
    ontology: Annotated[
        tuple[str, ...], Meta(description="Turtle files that add to the bundled ontology.")
    ] = ()
    weights: Annotated[
        str,
        Meta(pattern="^[HML]{3}$", description="Each third of a text weighs H 100, M 50 or L 25."),
    ] = "HML"
    window: Annotated[
        str,
        Meta(
            pattern="^((before|after|around)-[2-6]|sentence)$",
            description="The words that the paper's methods read.",
        ),
    ] = "around-3"
