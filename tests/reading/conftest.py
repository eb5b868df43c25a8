import pytest


@pytest.fixture
def saved(tmp_path):
    """`saved(content, name)` writes a file and returns its path."""

    def save(content, name="input"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
