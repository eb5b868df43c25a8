"""Find a scorer by name. Its module is imported only when it is asked for."""

from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from tickertone.errors import TickertoneError
from tickertone.scorers.base import Scorer
from tickertone.scorers.finbert import load_named
from tickertone.settings import Settings

BUILT_IN = {
    "bing": "tickertone.scorers.bing:load",
    "vader": "tickertone.scorers.vader:load",
    "lm": "tickertone.scorers.lm:load",
    "tone": "tickertone.scorers.tone:load",
    "aspect": "tickertone.aspects.scorer:load",
    "finbert": "tickertone.scorers.finbert:load",
    "llm": "tickertone.scorers.llm:load",
}
DEFAULT_SCORER = "bing"
HUB_PREFIX = "hf:"


def load_scorer(name: str, settings: Settings) -> Scorer:
    """Load a built-in scorer, a file from `train`, a classifier's folder or `hf:OWNER/MODEL`.

    The rows of a user's model are stored under `Scorer.name`, which leaves out the directory, so
    that moving the model does not start a new series.
    """
    if name in BUILT_IN:
        return _factory(BUILT_IN[name])(settings)
    path = Path(name).expanduser()
    if name.startswith(HUB_PREFIX) or (path / "config.json").is_file():
        scorer = load_named(name.removeprefix(HUB_PREFIX), settings)
    elif path.is_file():
        scorer = _factory("tickertone.scorers.trained.model:load_file")(path)
    else:
        raise TickertoneError(f"unknown scorer {name!r}: {_hint(name)}")
    if scorer.name in BUILT_IN:
        raise TickertoneError(f"{name} has the name of a built-in scorer: rename it")
    return scorer


def load_scorers(settings: Settings) -> list[Scorer]:
    return list(scorers_by_location(settings).values())


def scorers_by_location(settings: Settings) -> dict[str, Scorer]:
    """The scorers of `settings.scorers`, each once, under a name that loads it from any folder."""
    scorers: dict[str, tuple[str, Scorer]] = {}
    for name in dict.fromkeys(settings.scorers or [DEFAULT_SCORER]):
        scorer, path = load_scorer(name, settings), Path(name).expanduser()
        location = str(path.resolve()) if name not in BUILT_IN and path.exists() else name
        if scorers.setdefault(scorer.name, (location, scorer))[1].version != scorer.version:
            raise TickertoneError(f"two different scorers are named {scorer.name}: rename {name}")
    return dict(scorers.values())


def _factory(path: str) -> Callable[..., Scorer]:
    return cast(Callable[..., Scorer], resolve_name(path))


def _hint(name: str) -> str:
    if "/" in name or "." in name:
        return f"no model is at that path; a Hugging Face model is written {HUB_PREFIX}OWNER/MODEL"
    nearest = get_close_matches(name.lower(), BUILT_IN, 1, cutoff=0)[0]
    return f"did you mean {nearest}? The built-in scorers are {', '.join(BUILT_IN)}"
