"""What is printed and stored of an analysed call."""

from collections import Counter
from typing import Any

from tickertone.calls.analysis import Analysis, Exchange
from tickertone.calls.tones import Tones

Result = dict[str, Any]


def result_of(file: str, analysis: Analysis, tones: Tones) -> Result:
    call = analysis.transcript
    turns = Counter(turn.speaker.role for turn in call.qa)
    return {
        "file": file,
        "ticker": call.ticker,
        "day": call.day,
        "held_at": call.held_at,
        "title": call.title,
        "tones": tones.name,
        "tones_version": tones.version,
        "questions": len(analysis.exchanges),
        "answers": sum(len(exchange.answers) for exchange in analysis.exchanges),
        "question_turns": turns["analyst"],
        "answer_turns": turns["executive"],
        **analysis.scores,
        "participants": call.participants,
        "winning": [_question(exchange) for exchange in analysis.winning],
        "losing": [_question(exchange) for exchange in analysis.losing],
    }


def _question(exchange: Exchange) -> Result:
    question = exchange.question
    return {
        "id": question.id,
        "speaker": question.speaker.name,
        "title": question.speaker.title,
        "degree": question.degree,
        "tone": question.tone,
        "answers": len(exchange.answers),
        "text": question.text,
    }
