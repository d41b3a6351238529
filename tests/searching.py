"""Texts to search. In each sample the query is another form of a word in the second sentence alone."""

from foilsmith.core.documents import Block, Document

SAMPLES = {
    "en": (
        ["Rivers carry sand to the sea.", "A glacier carves a wide valley.", "Wind builds dunes."],
        "glaciers",
    ),
    "ru": (
        ["Реки несут песок в море.", "Ледник прорезает широкую долину.", "Ветер строит дюны."],
        "ледниками",
    ),
    "zh": (["河流把沙子带到大海。", "冰川刻出宽阔的山谷。", "风堆起了沙丘。"], "什么是冰川"),
    "ta": (["ஆறு மணலைக் கடலுக்கு எடுத்துச் செல்கிறது.", "மரம் நிழல் தருகிறது.", "காற்று வேகமாக வீசுகிறது."], "மரத்தில்"),
}


def document(*paragraphs):
    return Document(name="notes", blocks=tuple(Block(text=text, location="page 1") for text in paragraphs))
