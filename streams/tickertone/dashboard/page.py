"""Put the page together. Its style and scripts are inline, and its policy allows only those."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

import orjson

from tickertone.dashboard.source import Answer

STYLES = ["vendor/uplot-1.6.32.min.css", "page.css"]
LIBRARIES = ["uplot-1.6.32", "preact-10.29.8", "preact-hooks-10.29.8", "htm-3.1.1"]
SCRIPTS = [
    *["format", "state", "controls", "selection", "search", "overview"],
    *["range", "plots", "charts", "posts", "panels", "ticker", "app"],
]
"""They are joined into one module, and so share a scope."""

ICON = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E"
    "%3Cpath d='M1 4h4v5H1zm10-4h4v9h-4z' fill='%230a9678'/%3E"
    "%3Cpath d='M6 9h4v6H6z' fill='%23dc4545'/%3E%3C/svg%3E"
)


def render_page(answers: dict[str, Answer] | None = None) -> tuple[str, str]:
    """The HTML and its Content-Security-Policy. With `answers`, the page asks no server."""
    style = "".join(map(_read, STYLES))
    libraries = "".join(_read(f"vendor/{name}.min.js") for name in LIBRARIES)
    script = "\n".join(_read(f"{name}.js") for name in SCRIPTS)
    policy = (
        f"default-src 'none'; script-src {_hash(libraries)} {_hash(script)}; "
        f"style-src {_hash(style)}; img-src data:; base-uri 'none'; form-action 'none'"
        + ("; connect-src 'self'" if answers is None else "")
    )
    data = orjson.dumps(answers).decode().replace("<", "\\u003c")
    html = f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>tickertone</title><link rel="icon" href="{ICON}">
<style>{style}</style></head>
<body><noscript>This page needs JavaScript to draw its charts.</noscript><div id="app"></div>
<script type="application/json" id="answers">{data}</script>
<!-- uPlot: MIT, (c) Leon Sorokin. Preact: MIT, (c) Jason Miller. htm: Apache-2.0, (c) Google. -->
<script>{libraries}</script>
<script type="module">{script}</script></body></html>
"""
    return html, policy


def _read(name: str) -> str:
    return (files(__package__) / "static" / name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
