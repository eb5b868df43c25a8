"""A large language model behind Ollama or any other OpenAI-compatible server."""

import logging
from concurrent.futures import ThreadPoolExecutor

import msgspec
import polars as pl
from xxhash import xxh3_64_hexdigest

from tickertone.scorers.base import Scorer
from tickertone.scorers.llm.cache import Cache
from tickertone.scorers.llm.client import BadRequest, Client, Failure, ServerFailure
from tickertone.scorers.llm.prompt import INSTRUCTIONS, SCHEMA, Answer, question
from tickertone.scorers.probabilities import SIGNS
from tickertone.settings import Settings
from tickertone.settings.sections import ScoringSettings

log = logging.getLogger(__name__)

PATIENCE = 8  # Posts that the server may fail in a row before the rest of a batch is given up.
HARMLESS = question("Widget Co wins a record order", "WIDG")
COLUMNS = pl.Schema({"score": pl.Float64, "label": pl.Int8, "detail": pl.String})


class LanguageModel(Scorer):
    """A post that gets no usable answer has a null score, and its `detail` gives the `error`."""

    name = "llm"
    targeted = True
    costly = True

    def __init__(self, settings: ScoringSettings) -> None:
        self.settings = settings
        self.client = Client(settings)
        self.cache = Cache(settings.llm_cache)
        recipe = (INSTRUCTIONS, SCHEMA, settings.llm_temperature * 1.0, settings.llm_max_characters)
        self.version = f"{settings.llm_model}-{xxh3_64_hexdigest(msgspec.json.encode(recipe))}"

    def score(self, batch: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame(list(map(_row, self._answers(batch))), COLUMNS, orient="row")

    def explain(self, batch: pl.DataFrame) -> list[list[tuple[str, float]]]:
        """The model's own justification stands for the words."""
        return [
            [(each.justification, each.score)] if isinstance(each, Answer) else []
            for each in self._answers(batch)
        ]

    def _answers(self, batch: pl.DataFrame) -> list[Answer | Failure]:
        texts = batch["text"].str.head(self.settings.llm_max_characters)
        questions = list(map(question, texts, batch["target"], strict=False))
        distinct = list(dict.fromkeys(questions))
        outage: list[Failure] = []

        def answer(asked: str) -> Answer | Failure:
            request = f"{self.settings.llm_url} {self.version} {asked}"
            if known := self.cache.get(request):
                return known
            if beyond_patience := outage[PATIENCE - 1 :]:
                return beyond_patience[0]
            try:
                found = self.client.ask(asked)
            except Failure as failure:
                # Refused posts look like refused settings, until a harmless one gets an answer.
                last_straw = isinstance(failure, BadRequest) and len(outage) >= PATIENCE - 1
                if last_straw and self._answers_at_all():
                    outage.clear()
                elif isinstance(failure, ServerFailure | BadRequest):
                    outage.append(failure)
                return failure
            outage.clear()
            self.cache.put(request, found)
            return found

        with ThreadPoolExecutor(self.settings.llm_concurrency) as pool:
            answers = dict(zip(distinct, pool.map(answer, distinct), strict=True))
        if failures := [each for each in answers.values() if isinstance(each, Failure)]:
            log.warning(
                "llm failed on %d of %d posts: %s", len(failures), len(answers), failures[0]
            )
        return [answers[asked] for asked in questions]

    def _answers_at_all(self) -> bool:
        try:
            self.client.ask(HARMLESS)
        except Failure as failure:
            return not isinstance(failure, ServerFailure | BadRequest)
        return True


def _row(answer: Answer | Failure) -> tuple[float | None, int | None, str]:
    if isinstance(answer, Failure):
        return None, None, msgspec.json.encode({"error": str(answer)}).decode()
    detail = {"justification": answer.justification, "main_entity": answer.main_entity}
    return answer.score, SIGNS[answer.sentiment], msgspec.json.encode(detail).decode()


def load(settings: Settings) -> Scorer:
    return LanguageModel(settings.scoring)
