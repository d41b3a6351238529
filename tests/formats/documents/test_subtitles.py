import pytest

from foilsmith.core.errors import InputError
from foilsmith.formats.documents import read_document

SAID = "A delta forms where a river slows down. It is made of silt."
SRT = (
    "1\n00:00:01,000 --> 00:00:03,000\n<i>A delta forms where</i>\na river\n\n"
    "2\n00:00:03,000 --> 00:00:05,000\n{\\an8}slows down. [Music]\n\n"
    "3\n00:00:05,000 --> 00:00:07,000\nIt is made of silt.\n"
)
VTT = (
    "WEBVTT - Rivers\nKind: captions\n\nNOTE checked twice\nby ear\n\nSTYLE\n::cue { color: red }\n\n"
    "opening\n00:01.000 --> 00:03.000 align:start\n<v Ana>A delta forms where a river\n\n"
    "NOTE a cough here\n\n"
    "second-cue\n00:03.000 --> 00:07.000\n<v Ana>slows&nbsp;down. It is made of silt.</v>\n"
)
ROLLING = (
    "WEBVTT\n\n00:00:01.000 --> 00:00:03.000\n \nA delta<00:00:02.000><c> forms where</c>\n\n"
    "00:00:03.000 --> 00:00:03.010\nA delta forms where\n \n\n"
    "00:00:03.010 --> 00:00:05.000\nA delta forms where\na river slows down.\n\n"
    "00:00:05.000 --> 00:00:07.000\na river slows down.\nIt is made of silt.\n"
)
MEETING = (
    "WEBVTT\n\n1\n00:00:01.000 --> 00:00:03.000\nAna Ruiz: A delta forms where a river\n\n"
    "2\n00:00:03.000 --> 00:00:07.000\nAna Ruiz: slows down. It is made of silt.\n"
)


def read(name, text):
    return [(block.location, block.text) for block in read_document(name, text.encode()).blocks]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.srt", SRT),
        ("a.SRT", SRT.replace("\n", "\r\n")),
        ("a.srt", SRT.replace("\n\n", "\n")),
        ("a.txt", SRT),
        ("a.vtt", VTT),
        ("a.vtt", ROLLING),
        ("a.vtt", MEETING),
        ("a.txt", "0:01\nA delta forms where\n0:03\na river slows down.\n0:05\nIt is made of silt."),
        ("a.txt", "[00:01] A delta forms where\n[00:03] a river slows down.\n[00:05] It is made of silt."),
    ],
)
def test_cues_are_joined_without_their_times(name, text):
    assert read(name, text) == [("at 0:01", SAID)]


def test_a_pause_or_another_speaker_starts_a_paragraph():
    text = f"{SRT}\n4\n01:02:03,000 --> 01:02:04,000\nSilt is fine.\n\n"
    text += "5\n01:02:04,000 --> 01:02:05,000\n<v Bo>So is clay."
    assert read("a.srt", text) == [
        ("at 0:01", SAID),
        ("at 1:02:03", "Silt is fine."),
        ("at 1:02:04", "So is clay."),
    ]


def test_a_timetable_keeps_its_times():
    assert "9:00" in read("a.txt", "9:00 the tide is low.\n\n12:00 it turns.\n\n15:00 it is high.")[0][1]


def test_a_file_without_cues_is_refused():
    with pytest.raises(InputError, match="no subtitles"):
        read("a.vtt", "WEBVTT\n\nNOTE nothing yet")
