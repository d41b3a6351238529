"""What chat models are told. Each prompt is a file here. Raise its version whenever it changes."""

import json
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from foilsmith.core.chat import ChatRequest


class Prompt(NamedTuple):
    label: str  # its name and version, for provenance
    instructions: str

    def request(self, max_tokens: int, **data: Any) -> ChatRequest:
        """Empty fields are left out."""
        given = {name: value for name, value in data.items() if value}
        return ChatRequest(self.instructions, json.dumps(given, ensure_ascii=False), max_tokens)


@cache
def load_prompt(name: str) -> Prompt:
    """A file's `text`, and then that of each file which it names in `include`."""
    fields = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))
    parts = [Prompt(f"{name}@{fields['version']}", fields["text"].strip())]
    parts += map(load_prompt, fields.get("include", ()))
    return Prompt("+".join(part.label for part in parts), "\n\n".join(part.instructions for part in parts))
