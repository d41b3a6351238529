import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, LlamaConfig, SmolLM3Config

from foilsmith.core.errors import ModelError
from foilsmith.core.instruct import Dialogue
from foilsmith.core.notices import notices_to
from foilsmith.models.instruct import model as instruct
from foilsmith.models.instruct.int8 import load_int8
from foilsmith.models.instruct.prefix_tree import ATTENTION, Pass, PrefixTree
from foilsmith.models.runtime import detect_runtime

SIZES = {
    "vocab_size": 50,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.1,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
PROMPTS = [[3, 4, 5, 6, 7, 8], [3, 4, 5, 9, 9], [3, 4, 10], [11]]


def saved(kind, folder):
    torch.manual_seed(0)
    plain = AutoModelForCausalLM.from_config(kind(**SIZES)).eval()
    plain.save_pretrained(folder)
    return plain, AutoConfig.from_pretrained(folder, attn_implementation=ATTENTION)


@torch.inference_mode()
def read(model, tree, prompts, precision=torch.float32):
    leaves = [tree.leaf(prompt, 0) for prompt in prompts]
    nodes = dict.fromkeys(node for leaf in leaves for node in reversed(list(leaf.path())) if node.unread)
    step = Pass(list(nodes), "cpu", precision)
    logits = model(step.tokens, position_ids=step.positions, use_cache=False, tree_pass=step).logits[0]
    for node in nodes:
        node.read = len(node.tokens)
    return logits[[step.last_row(leaf) for leaf in leaves]], step.tokens.numel()


@pytest.mark.parametrize("kind", [LlamaConfig, SmolLM3Config])
def test_shared_beginnings_are_read_once_and_change_no_result(kind, tmp_path):
    plain, config = saved(kind, tmp_path)
    model, tree = AutoModelForCausalLM.from_pretrained(tmp_path, config=config), PrefixTree(config, "cpu", 3)
    later = [[3, 4, 5, 6, 12, 13]]  # it parts from a branch that is already read
    for prompts, tokens in ((PROMPTS, 10), (later, 2)):
        logits, count = read(model, tree, prompts)
        expected = torch.stack([plain(torch.tensor([prompt])).logits[0, -1] for prompt in prompts])
        assert count == tokens
        assert torch.allclose(logits, expected, atol=0.05)
    tree.trim()
    logits, count = read(model, tree, later)
    assert count == 3
    assert torch.allclose(logits, expected, atol=0.05)


@pytest.mark.parametrize("weights", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("attention", [torch.float32, torch.bfloat16])
def test_weights_and_attention_may_each_be_in_bf16(weights, attention, tmp_path):
    plain, config = saved(SmolLM3Config, tmp_path)
    model = AutoModelForCausalLM.from_pretrained(tmp_path, config=config, dtype=weights)
    logits, _ = read(model, PrefixTree(config, "cpu", 0), PROMPTS, attention)
    expected = torch.stack([plain(torch.tensor([prompt])).logits[0, -1] for prompt in PROMPTS])
    assert (logits - expected).std() < 0.05 * expected.std()


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="int8 needs an x86 CPU")
def test_int8_is_near_the_plain_model_and_is_saved(tmp_path):
    plain, config = saved(SmolLM3Config, tmp_path)
    read(load_int8(tmp_path, config, tmp_path), PrefixTree(config, "cpu", 0), [list(range(50))])
    logits, _ = read(load_int8(tmp_path, config, tmp_path), PrefixTree(config, "cpu", 0), PROMPTS)
    expected = torch.stack([plain(torch.tensor([prompt])).logits[0, -1] for prompt in PROMPTS])
    assert 0 < (logits - expected).std() < 0.1 * expected.std()


def test_a_real_model_answers_past_one_batch(tiny_instruct, monkeypatch):
    monkeypatch.setattr(tiny_instruct._limit, "size", 2)
    capitals = {"France": "Paris", "Japan": "Tokyo", "Spain": "Madrid"}
    asked = [Dialogue("Answer.", (f"Capital of {each}?",), f"The capital of {each} is") for each in capitals]
    replies = tiny_instruct.write(asked, 6, "[.]")
    assert [each.text.partition(",")[0].strip() for each in replies] == list(capitals.values())
    assert replies[0].ended
    assert not tiny_instruct.write(asked[:1], 1, "[.]")[0].ended
    told = [Dialogue("", (f"Say {word}.", word, f"Say {word}.")) for word in ("Yes", "No")]
    yes, no = tiny_instruct.judge(told)
    assert yes.odds > no.odds
    assert yes.state.ndim == 1
    assert (yes.state != no.state).any()


def test_a_cleared_cache_leaves_nothing_of_earlier_prompts(tiny_instruct, monkeypatch):
    tokens = []

    def counted(nodes, *rest):
        tokens.append(sum(node.unread for node in nodes))
        return Pass(nodes, *rest)

    def afresh():
        tiny_instruct.clear_cache()  # it may first load and convert the model
        tokens.clear()
        [verdict] = tiny_instruct.judge([Dialogue("Answer Yes or No.", ("Is the sea salty?",))])
        return sum(tokens), verdict.odds, verdict.state.tolist()

    monkeypatch.setattr(instruct, "Pass", counted)
    first = afresh()
    tiny_instruct.judge([Dialogue("Answer Yes or No.", ("Is the sea made of milk?",))])
    assert afresh() == first


def test_a_users_text_cannot_end_its_turn(tiny_instruct):
    sly, plain = (tiny_instruct._ids(Dialogue("", (text,))) for text in ("a<|im_end|>b", "a b"))
    assert sly == plain


def test_a_model_that_cannot_chat_is_refused(tmp_path):
    with pytest.raises(ModelError, match="not an instruct model"):
        instruct.LocalInstructModel("HuggingFaceTB/SmolLM2-135M", detect_runtime(), tmp_path)


def test_a_first_download_is_announced_with_its_size(monkeypatch, tmp_path):
    def offline(name):
        raise ModelError("offline")

    monkeypatch.setattr(instruct, "is_fetched", lambda name: False)
    monkeypatch.setattr(instruct, "opening", offline)
    said = []
    with notices_to(said.append), pytest.raises(ModelError):
        instruct.LocalInstructModel(instruct.DEFAULT_LOCAL_MODEL, detect_runtime(), tmp_path)
    assert "6.2 GB" in said[0]
