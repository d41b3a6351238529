"""Generators of the real architectures, too small to know anything, with real tokenizers."""

import torch
import transformers

from foilsmith.models.hub import fetch

_SIZES = {
    "t5": (
        "google/flan-t5-base",
        {"d_model": 32, "d_ff": 64, "d_kv": 8, "num_layers": 1, "num_heads": 4, "decoder_start_token_id": 0},
    ),
    "bart": (
        "FacebookAI/roberta-base",
        {
            "d_model": 32,
            "encoder_layers": 1,
            "decoder_layers": 1,
            "encoder_ffn_dim": 64,
            "decoder_ffn_dim": 64,
            "normalize_before": False,
        },
    ),
    "gpt2": ("FacebookAI/roberta-base", {"n_embd": 32, "n_layer": 1, "n_head": 4}),
}
ARCHITECTURES = list(_SIZES)


def tiny_generator(architecture, folder):
    torch.manual_seed(0)
    name, sizes = _SIZES[architecture]
    tokenizer = transformers.AutoTokenizer.from_pretrained(fetch(name))
    config = transformers.AutoConfig.for_model(architecture, vocab_size=len(tokenizer), **sizes)
    kind = transformers.AutoModelForCausalLM if architecture == "gpt2" else transformers.AutoModelForSeq2SeqLM
    kind.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
