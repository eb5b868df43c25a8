"""Put one question to a chat completions API, with retries."""

import re
from time import sleep
from typing import Annotated

import httpx
import msgspec
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from tickertone.errors import TickertoneError
from tickertone.reading.fetching import may_pass, retry_after
from tickertone.scorers.llm.prompt import INSTRUCTIONS, SCHEMA, Answer
from tickertone.settings.secrets import is_exposed, stays_local
from tickertone.settings.sections import ScoringSettings

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60
WARMER = 0.7  # The temperature after a bad answer, which at 0 would only be repeated.
CODE_FENCE = re.compile(r"```(?i:json)?\s*(\{.*\})\s*```", re.DOTALL)


class Failure(Exception):
    """This post got no usable answer."""

    def __init__(self, message: str, *, retry: bool = True, pause: float = 0) -> None:
        super().__init__(message)
        self.retry, self.pause = retry, pause


class ServerFailure(Failure):
    """The fault is the server's or the settings', and other posts would fare no better."""


class BadRequest(Failure):
    """The server refused the request, which may be the fault of the post or of the settings."""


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
                trust_env=not stays_local(settings.llm_url),
            )
        except httpx.InvalidURL, ValueError:
            raise TickertoneError("scoring.llm_url is not a valid address") from None
        has_secret = self.key or self.http.base_url.userinfo
        if has_secret and is_exposed(str(self.http.base_url)) and not settings.llm_allow_plaintext:
            raise TickertoneError(
                f"the key would travel to {self.http.base_url.host} unencrypted: use https in "
                "scoring.llm_url, or set scoring.llm_allow_plaintext"
            )
        self._takes_temperature = True

    def ask(self, question: str) -> Answer:
        """Return the model's answer, or raise `Failure` once the attempts are spent."""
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
            **({"temperature": temperature} if self._takes_temperature else {}),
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
        if status in (400, 422) and "temperature" in body and "temperature" in said:
            self._takes_temperature = False  # Claude's and OpenAI's newer models refuse it.
            return self._post(question, temperature)
        if status in (400, 413, 422):
            raise BadRequest(message, retry=False)
        raise ServerFailure(
            message, retry=may_pass(status) or status == 409, pause=retry_after(response.headers)
        )


def _read(reply: bytes) -> Answer:
    try:
        choice = msgspec.json.decode(reply, type=_Reply).choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise Failure("the model refused to answer", retry=False)
        content = choice.message.content or ""
        # Where a server ignores `response_format`, models tend to put the JSON in a code fence.
        fenced = None if content.lstrip().startswith("{") else CODE_FENCE.search(content)
        return msgspec.json.decode(fenced[1] if fenced else content, type=Answer)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Failure(f"unusable answer: {error}") from error


def _pause(state: RetryCallState) -> float:
    """Back off from a server in trouble, but ask again at once after a bad answer."""
    failure = state.outcome and state.outcome.exception()
    if not isinstance(failure, ServerFailure):
        return 0
    return min(max(failure.pause, FIRST_PAUSE * 2.0 ** (state.attempt_number - 1)), LONGEST_PAUSE)
