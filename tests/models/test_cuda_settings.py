"""What can be checked of the CUDA path without a GPU. `benchmarks.gpu_checks` runs the rest on one."""

import pytest
import torch
from transformers import AutoModelForCausalLM

from foilsmith.core.distractors import Cue, DistractorRecipe, Example
from foilsmith.models.encoders import load_torch
from foilsmith.models.runtime import PLAIN, detect_runtime
from foilsmith.models.training.distractor_batches import lay_out
from foilsmith.models.training.distractors import DistractorTask
from tests.models.tiny import ARCHITECTURES, tiny_generator


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_padding_to_few_shapes_changes_neither_loss_nor_gradients(architecture, tmp_path):
    examples = [Example(Cue("Answer: red"), ("blue", "green"))]
    base = tiny_generator(architecture, tmp_path)
    task = DistractorTask(base, examples, examples, DistractorRecipe(), PLAIN)
    start = None if architecture == "gpt2" else task.model.config.decoder_start_token_id
    cues, targets = [[5, 6, 7], [8, 9, 10, 11, 12]], [[20, 21, 22, 23], [24, 25]]

    def learn(few_shapes):
        batch = lay_out(cues, targets, start, few_shapes) | {"negative": ~torch.eye(2, dtype=torch.bool)}
        loss = task.loss_of(batch)
        return loss, torch.autograd.grad(loss, list(task.model.parameters()))

    torch.testing.assert_close(learn(True), learn(False), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("decoder_start", [0, None])
def test_batches_of_like_length_share_their_shapes(decoder_start):
    def shapes(cue, target):
        batch = lay_out([[5] * cue, [5] * 3], [[6] * target, [6]], decoder_start, few_shapes=True)
        return {name: each.shape for name, each in batch.items()}

    assert shapes(4, 2) == shapes(17, 11) != shapes(40, 11)


def test_no_kernel_is_taken_from_the_hub(tmp_path):
    _, model = load_torch(AutoModelForCausalLM, tiny_generator("gpt2", tmp_path), PLAIN, torch.float32)
    assert not model.use_kernels


def test_a_gpu_does_not_use_cudnns_attention(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: True)
    torch.backends.cuda.enable_cudnn_sdp(True)
    assert detect_runtime().device == "cuda"
    assert not torch.backends.cuda.cudnn_sdp_enabled()
