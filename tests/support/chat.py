"""A scripted OpenAI-compatible server, for the faults that a real one will not make on demand."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


def answer(sentiment="positive", score=0.8, **changes):
    """A reply: its status, body and headers."""
    fields = {"sentiment": sentiment, "score": score, "justification": "Beat.", "main_entity": "A"}
    return completion(json.dumps(fields | changes))


def completion(content, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return 200, json.dumps({"choices": [{"message": message, "finish_reason": finish_reason}]}), {}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**request, "path": self.path, "headers": self.headers})
        reply = self.server.script(json.loads(request["messages"][-1]["content"]))
        if reply is None:
            return
        status, body, headers = reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def chat(monkeypatch):
    """Set `chat.script` to a function from {"target", "post"} to a reply, or None to hang up.

    `chat.requests` has what was sent, and `chat.pauses` the waits, which take no time.
    Request it after `cli`: it points the `llm` scorer at itself through the environment.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.pauses, server.script = [], [], lambda asked: answer()
        monkeypatch.setattr("tickertone.scorers.llm.client.sleep", server.pauses.append)
        url = f"http://127.0.0.1:{server.server_port}/v1"
        monkeypatch.setenv("TICKERTONE_SCORING_LLM_URL", url)
        monkeypatch.setenv("TICKERTONE_SCORING_LLM_MODEL", "scripted")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
