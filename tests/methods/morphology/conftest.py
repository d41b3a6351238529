import pytest

from foilsmith.core.morphology import MorphologyRecipe
from foilsmith.methods.morphology.model import load_morphology
from foilsmith.methods.morphology.training import MorphologyTrainer
from tests.methods.morphology.language import sentences


@pytest.fixture(scope="session")
def train_morphology(tmp_path_factory):
    def train(paragraphs, language=None, **settings):
        out = tmp_path_factory.mktemp("morphology") / "model"
        trainer = MorphologyTrainer(lambda: paragraphs, MorphologyRecipe(**settings), language)
        assert trainer.advance(None, out, lambda _: False).finished
        return load_morphology(out)

    return train


@pytest.fixture(scope="session")
def invented(train_morphology):
    return train_morphology(sentences(4000), "eo")
