"""Subtitles and timed transcripts: the cues joined into paragraphs, each citing the time at which it starts.

SubRip, WebVTT and the transcripts that video sites show differ in little, and are often saved as `.txt`.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from foilsmith.core.errors import InputError
from foilsmith.formats.decoding import decode, lines
from foilsmith.formats.documents.parts import Part, Reading, Run, ends_sentence, passage_of

_TIME = r"(?:\d{1,2}:)?\d{1,3}:\d\d(?:[.,]\d{1,3})?"
_SPAN = re.compile(rf"\s*\[?(?P<start>{_TIME})(?:\s*-{{1,2}} ?>\s*|,)(?P<end>{_TIME})(?:\](?P<text>.*)|.*)")
_STAMP = re.compile(rf"\s*(?=[\[(]|\d+:\d\d:|{_TIME}\s*$)[\[(]?(?P<start>{_TIME})[\])]?(?:\s+(?P<text>.*)|$)")
_NOT_SPOKEN = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_VOICE = re.compile(r"<v[\s.]([^<>]*)>")
_NAME = re.compile(r"([^\W\d][\w .,'’()-]{0,40}): ")
_TAG = re.compile(rf"</?(?:[biuvc]|font|lang|ruby|rt)(?:[\s.][^<>]*)?>|<{_TIME}>|\{{\\[^{{}}]*\}}", re.I)
_SOUND = re.compile(r"(?<!\w)\[[^\W\d_][^\W\d]{2,}(?: \w+){0,2}\]|\([A-Z ]{5,}\)|[♪♫]|^(?:>>+|- )")
_PAUSE_SECONDS = 2.5
_PARAGRAPH_CHARS = 600


@dataclass
class _Cue:
    start: float
    end: float | None
    lines: list[str] = field(default_factory=list)


def read(name: str, data: bytes) -> Reading:
    reading = reading_of(list(lines(decode(name, data))))
    if not reading.parts:
        raise InputError(
            f"{name} has no subtitles: no text follows a time such as 00:00:01.000 --> 00:00:04.000."
        )
    return reading


def is_transcript(text: Sequence[str]) -> bool:
    """Whether times that only go up stand throughout the first lines."""
    sample = [line for line in text[:200] if line.strip()]
    timings = list(filter(None, map(_timing, sample)))
    starts = [_seconds(timing["start"]) for timing in timings]
    enough = len(starts) > 2 or any("-->" in timing[0] for timing in timings)
    return enough and 8 * len(starts) >= len(sample) and starts == sorted(starts) and starts[0] < 420


def reading_of(text: Sequence[str]) -> Reading:
    cues = list(_cues(text))
    names = Counter(found[1] for cue in cues if cue.lines and (found := _NAME.match(cue.lines[0])))
    everyone_is_named = len(cues) > 1 and 2 * names.total() > len(cues)
    paragraphs: list[tuple[float, list[str]]] = []
    speaker, size, end, shown = "", 0, None, [""]
    for cue in cues:
        spoken = [words for line in cue.lines if (words := _words(line))]
        # Automatic captions roll: a cue starts with the line that the last one ended with.
        fresh, shown = spoken[spoken[:1] == shown[-1:] :], spoken or shown
        if not fresh:
            end = cue.end
            continue
        voice = _VOICE.search(cue.lines[0])
        if (named := _NAME.match(fresh[0])) and (
            everyone_is_named or names[named[1]] > 2 or named[1].isupper()
        ):
            voice, fresh[0] = named, fresh[0][named.end() :]
        paused = end is not None and cue.start - end > _PAUSE_SECONDS
        closed = not paragraphs or ends_sentence(paragraphs[-1][1][-1])
        is_due = (
            (paused or size > _PARAGRAPH_CHARS) if closed else size > (1 if paused else 3) * _PARAGRAPH_CHARS
        )
        if not paragraphs or is_due or (voice and voice[1] != speaker):
            paragraphs.append((cue.start, []))
            size = 0
        paragraphs[-1][1].extend(fresh)
        speaker, size, end = voice[1] if voice else speaker, size + sum(map(len, fresh)), cue.end
    parts: list[Part] = [
        passage_of([Run("\n".join(said))], f"at {_clock(start)}") for start, said in paragraphs
    ]
    return Reading(parts, paged=True)


def _timing(line: str) -> re.Match[str] | None:
    return (_SPAN.fullmatch(line) or _STAMP.fullmatch(line)) if ":" in line else None


def _cues(text: Sequence[str]) -> Iterator[_Cue]:
    timing_of = _SPAN.fullmatch if any(map(_SPAN.fullmatch, text[:200])) else _timing
    cue, spoken = None, False
    for before, line, after in zip(["", *text], text, [*text[1:], ""], strict=False):
        if timing := timing_of(line):
            if cue:
                yield cue
            end = timing.groupdict().get("end")
            cue = _Cue(
                _seconds(timing["start"]),
                _seconds(end) if end else None,
                [timing["text"]] if timing["text"] else [],
            )
            spoken = True
        elif not before.strip() and _NOT_SPOKEN.match(line):
            spoken = False
        elif cue and spoken and line.strip():
            names_next_cue = (
                _SPAN.fullmatch(after) and (line.strip().isdigit() or not before.strip()) and cue.lines
            )
            if not (names_next_cue or (line.strip().isdigit() and not before.strip())):
                cue.lines.append(line)
    if cue:
        yield cue


def _words(line: str) -> str:
    return " ".join(_SOUND.sub("", html.unescape(_TAG.sub("", line)).strip()).split())


def _seconds(time: str) -> float:
    return sum(
        float(part) * 60.0**power for power, part in enumerate(reversed(time.replace(",", ".").split(":")))
    )


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
