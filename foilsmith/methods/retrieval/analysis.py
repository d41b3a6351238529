"""Turns text into index terms, as Lucene's analysers do."""

from bm25s.stopwords import STOPWORDS_EN, STOPWORDS_RUSSIAN

from foilsmith.methods.text.words import split_words, stem

UNSPACED = ("zh", "ja", "ko")

_STEMMERS = {"en": "porter", "ru": "russian", "ta": "tamil"}
_TAMIL_FUNCTION_WORDS = (
    "ஒரு ஓர் பல சில பிற மற்ற இந்த அந்த எந்த இது அது இவை அவை இதன் அதன் இதில் அதில் இதை அதை இதற்கு அதற்கு "
    "இதனால் அதனால் நான் நாம் அவர் இவர் அவன் அவள் அவர்கள் இவர்கள் அவரது தன் தனது தமது என் இங்கு அங்கு "
    "மற்றும் அல்லது ஆனால் மேலும் எனவே எனினும் என்று என்ற என என்பது என்னும் எனும் எனப்படும் ஆகும் ஆகிய "
    "போன்ற போல போது முதல் வரை பின் பின்னர் பிறகு மட்டும் மிக மிகவும் உள்ள உள்ளது உள்ளன இல்லை இருந்து "
    "இருந்த இருந்தது இருக்கும் கொண்டு கொண்ட வேண்டும் மீது மேல் தான் என்றும் அன்று மட்டுமே அதே இன்னும் "
    "எனக் எனவும் விட தவிர நீ உன் ஏன் போல் இதனை என்பதை எல்லாம் "
)
_STOP_WORDS = {
    "en": frozenset(STOPWORDS_EN),
    "ru": frozenset(STOPWORDS_RUSSIAN),
    "ta": frozenset(_TAMIL_FUNCTION_WORDS.split()),
}


def terms(text: str, language: str) -> list[str]:
    stop_words = _STOP_WORDS.get(language, ())
    words = (word.removesuffix("'s").removesuffix("’s") for word in split_words(text))
    kept = [word for word in words if word not in stop_words]
    stems = [stem(word, _STEMMERS[language]) for word in kept] if language in _STEMMERS else kept
    return list(filter(None, stems))  # Porter leaves nothing of a lone "s"
