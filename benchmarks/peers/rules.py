"""The job as the peers do it: tickertone's `--cashtags-only` rules, less their rarest cases."""

import json
import os
from pathlib import Path

LISTS = json.loads(Path(os.environ["PEER_LISTS"]).read_text())
"""`lexicon` (word: value), `renames` (symbol: ticker) and `accounts` ("TICKER handle")."""

CASHTAG = r"\B\$([A-Za-z]{1,6}(?:[._-](?:[ABab]|F|TO|DE)\b)?)\b"
NOT_WORDS = r"https?://\S+|@\w+|\$[a-z]\w*"
WORD = r"[a-z0-9]+(?:['’]t)?"
DRESSING = r"""^(?:rt @\w+:?\s*)+|https?://\S*|[\s!"#&'()*+,./:;?@\[\]_|~…’“”—–-]+"""
MAX_CASHTAGS = 3
