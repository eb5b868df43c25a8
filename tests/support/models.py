"""Real pretrained models for tests. `.ci/models` runs this module to fetch them."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.data import CACHE

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
OLLAMA = shutil.which("ollama") or CACHE / "ollama" / "bin" / "ollama"
OLLAMA_MODELS = CACHE / "ollama-models"
IMPORTED = OLLAMA_MODELS / "manifests" / "registry.ollama.ai" / "library" / "smollm2" / "latest"


@pytest.fixture(scope="session")
def sst2():
    """The hub id of a small sentiment classifier that is already downloaded."""
    from huggingface_hub import try_to_load_from_cache

    if not isinstance(try_to_load_from_cache(SST2, "model.safetensors"), str):
        pytest.skip("DistilBERT is not downloaded; run .ci/models")
    return SST2


@pytest.fixture
def ollama_url():
    """The API of a real Ollama server that has the model `smollm2`."""
    if not IMPORTED.exists():
        pytest.skip("Ollama's model is not prepared; run .ci/models")
    with ollama_server() as environment:
        yield f"http://{environment['OLLAMA_HOST']}/v1"


@contextmanager
def ollama_server():
    import httpx

    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {
            "HOME": home,
            "OLLAMA_HOST": host,
            "OLLAMA_MODELS": str(OLLAMA_MODELS),
            "OLLAMA_NO_CLOUD": "1",
        }
        with (
            Path(home, "log").open("wb") as log,
            subprocess.Popen([OLLAMA, "serve"], env=environment, stdout=log, stderr=log) as server,
        ):
            try:
                with httpx.Client(transport=httpx.HTTPTransport(retries=8), timeout=60) as client:
                    client.get(f"http://{host}/api/version").raise_for_status()
                yield environment
            finally:
                server.terminate()


def fetch():
    from huggingface_hub import snapshot_download

    from tickertone.scorers.finbert.files import download

    download(SST2)
    if IMPORTED.exists():
        return
    with tempfile.TemporaryDirectory() as folder, ollama_server() as environment:
        wanted = ["*.json", "*.txt", "model.safetensors"]
        snapshot_download(CHAT, allow_patterns=wanted, local_dir=Path(folder, "model"))
        recipe = "FROM ./model\nPARAMETER num_thread 1\nPARAMETER num_ctx 1024\n"
        Path(folder, "Modelfile").write_text(recipe)
        command = [OLLAMA, "create", "smollm2", "--quantize", "q8_0"]
        created = subprocess.run(command, env=environment, cwd=folder, capture_output=True)
        assert created.returncode == 0, created.stderr.decode()[-500:]


if __name__ == "__main__":
    fetch()
