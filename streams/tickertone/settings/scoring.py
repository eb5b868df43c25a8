"""Where scorers find their models and word lists."""

from typing import Annotated

from msgspec import Meta

from tickertone.settings.base import Section


class ScoringSettings(Section, frozen=True):
    """Where scorers find their models and word lists."""

    lm_dictionary: Annotated[
        str, Meta(description="A Loughran-McDonald Master Dictionary CSV; else the lm extra's.")
    ] = ""
    lm_stop_words: Annotated[
        str, Meta(description="A file of words that lm leaves out, one a line.")
    ] = ""
    finbert_model: Annotated[
        str, Meta(min_length=1, description="The Hugging Face id or folder that finbert runs.")
    ] = "ProsusAI/finbert"
    threads: Annotated[
        int, Meta(ge=0, description="Threads for a transformer; 0 is one for each core.")
    ] = 0
    llm_url: Annotated[
        str, Meta(pattern="^https?://", description="An OpenAI-compatible API; Ollama by default.")
    ] = "http://127.0.0.1:11434/v1"
    llm_model: Annotated[str, Meta(description="The model that llm asks for.")] = ""
    llm_api_key: Annotated[
        str, Meta(description="Sent as a bearer token. Prefer the environment to a file.")
    ] = ""
    llm_allow_plaintext: Annotated[
        bool, Meta(description="Send the key without TLS, even to another machine.")
    ] = False
    llm_concurrency: Annotated[int, Meta(ge=1, le=256, description="Requests in flight.")] = 4
    llm_attempts: Annotated[int, Meta(ge=1, le=10, description="Tries for each post.")] = 3
    llm_timeout: Annotated[float, Meta(gt=0, description="Seconds to wait for an answer.")] = 120
    llm_temperature: Annotated[
        float, Meta(ge=0, le=2, description="Left out for a model that refuses it.")
    ] = 0
    llm_max_characters: Annotated[
        int, Meta(ge=1, description="How much of a text is sent; fit it to the model's context.")
    ] = 8000
    llm_cache: Annotated[
        str, Meta(description="A file that keeps answers between runs; else they last for one.")
    ] = ""
