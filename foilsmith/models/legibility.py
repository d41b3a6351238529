"""What a tokenizer can read, and how to spell what it cannot."""

import re
import unicodedata
from collections import Counter
from functools import cache
from typing import Any

import regex

from foilsmith.core.batching import batches

# A vocabulary with fewer pieces in a script spells its words letter by letter, or byte by byte.
_MIN_PIECES = 300
_DECODED_AT_ONCE = 5000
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
        self._has_pieces = cache(self._has_pieces_of)

    def _encodes_as_unknown(self, character: str) -> bool:
        return self._tokenizer.unk_token_id in self._tokenizer(character, add_special_tokens=False).input_ids

    def _has_pieces_of(self, script: str) -> bool:
        """Stops early, since a multilingual vocabulary takes seconds to decode."""
        found = 0
        for tokens in batches(range(len(self._tokenizer)), _DECODED_AT_ONCE):
            spellings = filter(None, map(_letters, self._tokenizer.batch_decode([[each] for each in tokens])))
            found += sum(_script(letters[0]) == script for letters in spellings)
            if found >= _MIN_PIECES:
                return True
        return False

    def why_illegible(self, text: str) -> str | None:
        if not (letters := _letters(text)):
            return None
        script = Counter(map(_script, letters)).most_common(1)[0][0]
        if script != "LATIN" and not self._has_pieces(script):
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
