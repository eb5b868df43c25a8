"""Put one question to a chat completions API, with retries."""

from time import sleep
from typing import Annotated

import httpx
import msgspec
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from tickertone.errors import TickertoneError
from tickertone.scorers.llm.prompt import INSTRUCTIONS, SCHEMA, Answer
from tickertone.settings.scoring import ScoringSettings

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60
WARMER = 0.7  # The temperature after a bad answer, which at 0 would only be repeated.


class Failure(Exception):
    """This post got no usable answer."""

    def __init__(self, message: str, *, retry: bool = True, pause: float = 0) -> None:
        super().__init__(message)
        self.retry, self.pause = retry, pause


class ServerFailure(Failure):
    """The fault is the server's or the settings', and other posts would fare no better."""


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Reply(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]


class Client:
    def __init__(self, settings: ScoringSettings) -> None:
        self.settings, self.key = settings, settings.llm_api_key.strip()
        if not settings.llm_model:
            raise TickertoneError(
                "llm needs a model: set scoring.llm_model or TICKERTONE_SCORING_LLM_MODEL"
            )
        if not (self.key.isascii() and self.key.isprintable()):
            raise TickertoneError("scoring.llm_api_key holds characters that no key has")
        try:
            self.http = httpx.Client(
                base_url=settings.llm_url,
                headers={"Authorization": f"Bearer {self.key}"} if self.key else {},
                timeout=settings.llm_timeout,
            )
        except httpx.InvalidURL:
            raise TickertoneError("scoring.llm_url is not a valid address") from None

    def ask(self, question: str) -> Answer:
        """Raise `Failure` once the attempts are spent."""
        temperature = self.settings.llm_temperature

        def attempt() -> Answer:
            nonlocal temperature
            reply = self._post(question, temperature)
            temperature = max(temperature, WARMER)
            return _read(reply)

        return Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, Failure) and error.retry),
            stop=stop_after_attempt(self.settings.llm_attempts),
            wait=_pause,
            sleep=sleep,
            reraise=True,
        )(attempt)

    def _post(self, question: str, temperature: float) -> bytes:
        body = {
            "model": self.settings.llm_model,
            "temperature": temperature,
            "messages": [
                {"role": "system", "content": INSTRUCTIONS},
                {"role": "user", "content": question},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "sentiment", "strict": True, "schema": SCHEMA},
            },
        }
        server = self.http.base_url.netloc.decode()
        try:
            response = self.http.post("chat/completions", json=body)
        except httpx.RequestError as error:
            raise ServerFailure(f"no answer from {server}: {error}") from error
        if response.is_success:
            return response.content
        status = response.status_code
        said = response.text.replace(self.key, "***") if self.key else response.text
        message = f"{server} answered {status}: {' '.join(said.split())[:200]!r}"
        if status in (400, 413, 422):
            raise Failure(message, retry=False)
        asked = response.headers.get("Retry-After", "")
        raise ServerFailure(
            message,
            retry=status in (408, 409, 429) or status >= 500,
            pause=float(asked) if asked.isdecimal() else 0,
        )


def _read(reply: bytes) -> Answer:
    try:
        choice = msgspec.json.decode(reply, type=_Reply).choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise Failure("the model refused to answer", retry=False)
        return msgspec.json.decode(choice.message.content or "", type=Answer)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Failure(f"unusable answer: {error}") from error


def _pause(state: RetryCallState) -> float:
    """Back off from a server in trouble, but ask again at once after a bad answer."""
    failure = state.outcome and state.outcome.exception()
    if not isinstance(failure, ServerFailure):
        return 0
    return min(max(failure.pause, FIRST_PAUSE * 2.0 ** (state.attempt_number - 1)), LONGEST_PAUSE)
