"""How many questions of which kind each part is asked for."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from foilsmith.core.documents import Document, count_words
from foilsmith.core.questions import Kind
from foilsmith.methods.planning import share

CHUNK_QUESTIONS = 5  # enough for the models to batch, few enough that progress shows
# A question of statements uses up four facts and is only as good as the worst, so fewer are asked for.
MIX = {Kind.CLOZE: 7, Kind.QUESTION: 7, Kind.FALSE_STATEMENT: 4, Kind.TRUE_STATEMENT: 2}
_STEM_LETTERS = 5


class Goal(BaseModel):
    """Questions wanted on some topics, or on the whole text, and how that has gone. Lists are by part."""

    topics: tuple[str, ...]
    weights: list[float]
    covered: list[int]
    dry: list[set[Kind]]
    made: Counter[Kind] = Counter()

    def allot(self, wanted: int, kinds: Sequence[Kind]) -> dict[int, Counter[Kind]]:
        """Shares `wanted` among kinds by the mix and among parts by weight, where they have not run dry."""
        open_parts = {
            kind: {
                part: weight
                for part, weight in enumerate(self.weights)
                if weight and kind not in self.dry[part]
            }
            for kind in kinds
        }
        covered = Counter(dict(enumerate(self.covered)))
        quotas: dict[int, Counter[Kind]] = {}
        mix = {kind: MIX[kind] for kind in kinds if open_parts[kind]}
        firsts = Counter([kind for kind in mix if not self.made[kind]][:wanted])  # a small quiz has each too
        for kind, count in (firsts + share(wanted - firsts.total(), mix, self.made + firsts)).items():
            for part, quota in share(count, open_parts[kind], covered).items():
                quotas.setdefault(part, Counter())[kind] = quota
                covered[part] += quota
        return dict(sorted(quotas.items()))


def next_chunk(quota: Counter[Kind], most: int) -> Counter[Kind]:
    """The next slice of a part's quota. Kinds take turns, a whole chunk each where they can."""
    size = min(quota.total(), most, CHUNK_QUESTIONS)
    chunk: Counter[Kind] = Counter()
    while chunk.total() < size:
        kind, left = (quota - chunk).most_common(1)[0]
        chunk[kind] += min(left, size - chunk.total())
    return chunk


def weigh_parts(parts: Sequence[Sequence[Document]], topics: Sequence[str]) -> list[float]:
    """By how much of each part mentions a topic; by size when there are no topics, or no mentions."""
    blocks = [[block for document in part for block in document.blocks] for part in parts]
    # Word beginnings, so that "mitochondria" finds "mitochondrion".
    stems = [[word[:_STEM_LETTERS] for word in topic.casefold().split()] for topic in topics]

    def mentions(text: str) -> bool:
        return any(all(stem in text for stem in topic) for topic in stems)

    on_topic = [
        [block for block in part if mentions(" ".join((*block.headings, block.text)).casefold())]
        for part in blocks
    ]
    return [
        sum(count_words(block.text) for block in part) for part in (on_topic if any(on_topic) else blocks)
    ]
