"""The local model writes one distractor from each of a passage's sentences."""

from collections import Counter
from collections.abc import Sequence

from foilsmith.core.documents import Document, count_words
from foilsmith.core.generation import Candidate
from foilsmith.core.instruct import Dialogue, InstructModel
from foilsmith.core.questions import Kind, Provenance
from foilsmith.methods.prompts import claims as prompts
from foilsmith.methods.protocols import Judged
from foilsmith.methods.text.polarity import is_negative
from foilsmith.methods.text.reading_passage import ReadingItem
from foilsmith.methods.text.words import split_words

_TOKENS = 40  # for one option
_KEY_SENTENCE = 0.3  # the share of the key's wording from which a sentence is what the key is about
_HANDY_WORDS = range(5, 36)  # a shorter sentence says too little, and a longer one gives a long option


class Claims:
    """Asked again about a question, it goes on to sentences that it has not used."""

    def __init__(self, model: InstructModel, provenance: Provenance) -> None:
        self._model, self.provenance = model, provenance
        self._used = Counter[tuple[str | None, ...]]()

    def propose(
        self, documents: Sequence[Document], questions: Sequence[Judged], count: int
    ) -> list[list[Candidate]]:
        items = [ReadingItem(each.question) for each in questions]
        fewest = min(len(item.question.distractors) for item in items)
        due, used = [], self._used.copy()
        for item in items:
            name = item.question.stem, item.key, item.question.passage
            self._used[name] = used[name] + count - (len(item.question.distractors) - fewest)
            due += [(item, sentence) for sentence in _sentences(item)[used[name] : self._used[name]]]
        dialogues = [prompts.from_sentence(item, sentence) for item, sentence in due]
        first = self._lines(dialogues)
        twinned = [at for at, (item, _) in enumerate(due) if item.kind is Kind.TRUE_STATEMENT and first[at]]
        twins = self._lines([prompts.false_twin(dialogues[at], first[at]) for at in twinned])
        written = dict(enumerate(first)) | dict(zip(twinned, twins, strict=True))
        found: dict[ReadingItem, list[tuple[float, Candidate]]] = {item: [] for item in items}
        for at, (item, sentence) in enumerate(due):
            if text := item.styled(written[at]):
                # Three plain denials would give the key away, so a twin that only adds words comes last.
                only_adds = set(split_words(first[at])) < set(split_words(text))
                found[item].append((item.length_gap(text) + only_adds, Candidate(text, premise=sentence)))
        return [[each for _, each in sorted(own, key=lambda pair: pair[0])] for own in found.values()]

    def _lines(self, dialogues: Sequence[Dialogue]) -> list[str]:
        """Empty for a reply that was cut off."""
        replies = self._model.write(dialogues, _TOKENS, "\n") if dialogues else []
        return [each.text.strip() if each.ended else "" for each in replies]


def _sentences(item: ReadingItem) -> list[str]:
    """Best first. Those that the key is about come last, since an option from them may give it away."""
    if item.kind is Kind.QUESTION and is_negative(item.question):
        return []  # its distractors are right answers, which the model does not find reliably
    passage, shares = item.passage, item.passage.shares(item.subject)
    keyed = max(_KEY_SENTENCE, 0.8 * max(shares))

    def cost(at: int) -> tuple[bool, bool, float]:
        sentence, centrality = passage.sentences[at], passage.centrality(at)
        unhandy = count_words(sentence) not in _HANDY_WORDS or sentence.rstrip('"”» ').endswith(("?", "？"))
        # A title for a central sentence might fit the whole passage.
        return shares[at] >= keyed, unhandy, centrality if item.kind is Kind.TITLE else -centrality

    return list(dict.fromkeys(passage.sentences[at] for at in sorted(item.excerpt, key=cost)))
