"""NLTK's corpora and models, for tests marked `real_data`."""

import tarfile
import tempfile
from pathlib import Path

import pytest

from tests.support.data import CACHE, DATA


def unpack_nltk_data():
    """Unpack the archive once. The folder appears whole or not at all."""
    folder = CACHE / "nltk_data"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            with tarfile.open(DATA / "nltk_data.tar.xz") as archive:
                archive.extractall(scratch, filter="data")  # NLTK refuses group-writable files.
            Path(scratch, "nltk_data").rename(folder)
    return folder


@pytest.fixture(scope="session")
def nltk_data():
    """Point NLTK at the unpacked data, in this process and in those that it starts."""
    import nltk

    folder = unpack_nltk_data()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NLTK_DATA", str(folder))
        nltk.data.path.insert(0, str(folder))
        yield folder
        nltk.data.path.remove(str(folder))
