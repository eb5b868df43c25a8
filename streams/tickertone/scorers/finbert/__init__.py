"""FinBERT, or any other Hugging Face sentiment classifier, on ONNX Runtime."""

from pathlib import Path

from tickertone.errors import TickertoneError
from tickertone.scorers.base import Scorer
from tickertone.settings import Settings


def load(settings: Settings) -> Scorer:
    scorer = load_named(settings.scoring.finbert_model, settings)
    scorer.name = "finbert"
    return scorer


def load_named(model: str, settings: Settings) -> Scorer:
    """A folder's scorer is named after the folder, and a hub model's after its id."""
    try:
        from tickertone.scorers.finbert.classifier import Classifier
        from tickertone.scorers.finbert.files import download
    except ModuleNotFoundError as error:
        raise TickertoneError(
            f'{model} needs {error.name}: run pip install ".[finbert]" in the tickertone folder'
        ) from error
    path = Path(model).expanduser()
    name, folder = (path.resolve().name, path) if path.is_dir() else (model, download(model))
    try:
        return Classifier(name, folder, settings.scoring.threads)
    except Exception as error:  # The libraries share no base class for a damaged file.
        cause = f"it lacks {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        raise TickertoneError(f"cannot load {model}: {cause}") from error
