"""Call a scorer directly."""

from tickertone.settings import load_settings


def scorer(name, **scoring):
    """Load a scorer with some of the `scoring` settings."""
    from tickertone.scorers.registry import load_scorer

    flags = {f"scoring.{key}": value for key, value in scoring.items()}
    return load_scorer(str(name), load_settings(flags))


def batch(*texts, target=None):
    """A batch in which no company's name was matched."""
    import polars as pl

    targets = [target] * len(texts)
    columns = {"text": texts, "target": targets, "tagged": texts, "tag": targets}
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
