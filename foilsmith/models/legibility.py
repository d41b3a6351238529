"""What a tokenizer can read, and how to spell what it cannot."""

import re
import unicodedata
from collections import Counter
from functools import cache, cached_property
from typing import Any

import regex

# A vocabulary with fewer pieces in a script spells its words letter by letter, or byte by byte.
_MIN_PIECES = 300
_MAX_UNKNOWN_LETTERS = 0.03
_WORD = regex.compile(r"[\p{L}\p{M}]{2,}|\p{Han}")  # a lone α is a symbol, not Greek
_NAME_NOISE = re.compile(r".*\bLETTER | SIGN$| OPERATOR$")


@cache
def _script(letter: str) -> str:
    return unicodedata.name(letter, "unknown").partition(" ")[0]


def _letters(text: str) -> str:
    return "".join(_WORD.findall(unicodedata.normalize("NFKC", text)))


class Legibility:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._is_unknown = cache(self._encodes_as_unknown)

    def _encodes_as_unknown(self, character: str) -> bool:
        return self._tokenizer.unk_token_id in self._tokenizer(character, add_special_tokens=False).input_ids

    @cached_property
    def _pieces(self) -> Counter[str]:
        pieces = self._tokenizer.batch_decode([[token] for token in range(len(self._tokenizer))])
        return Counter(_script(letters[0]) for piece in pieces if (letters := _letters(piece)))

    def why_illegible(self, text: str) -> str | None:
        if not (letters := _letters(text)):
            return None
        script = Counter(map(_script, letters)).most_common(1)[0][0]
        if script != "LATIN" and self._pieces[script] < _MIN_PIECES:
            return f"its vocabulary has next to no {script.title().replace('Cjk', 'Chinese')} words"
        unknown = [letter for letter in letters if _script(letter) == script and self._is_unknown(letter)]
        if len(unknown) > 3 + _MAX_UNKNOWN_LETTERS * len(letters):
            return f"its vocabulary lacks the letters {', '.join(list(dict.fromkeys(unknown))[:5])}"
        return None

    def spelled(self, text: str) -> str:
        """T5 reads "x < 2" and "x ~ 2" alike, and so "α" and "β". Their names keep them apart."""
        return "".join(map(self._spell, unicodedata.normalize("NFC", text)))

    def _spell(self, character: str) -> str:
        if not self._is_unknown(character):
            return character
        if (base := unicodedata.normalize("NFD", character)[0]).isascii() and base.isalpha():
            return base
        return f" {_NAME_NOISE.sub('', unicodedata.name(character, '')).lower()} "
