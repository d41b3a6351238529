"""Small models laid out as ruT5, ruGPT3 and Opus-MT are published: a SentencePiece or BPE vocabulary in its
own files, trained here, and pickled weights."""

import io
import json

import sentencepiece
import tokenizers
import torch
import transformers

T5 = {"d_model": 48, "d_ff": 96, "d_kv": 12, "num_layers": 1, "num_heads": 4, "decoder_start_token_id": 0}
MARIAN = {
    f"{side}_{name}": size
    for side in ("encoder", "decoder")
    for name, size in {"layers": 1, "ffn_dim": 64, "attention_heads": 4}.items()
}


def _pieces(texts, path, **special):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        model_type="unigram",
        vocab_size=400,
        hard_vocab_limit=False,
        character_coverage=1.0,
        minloglevel=2,
        **special,
    )
    path.write_bytes(model.getvalue())
    reader = sentencepiece.SentencePieceProcessor(model_file=str(path))
    return [reader.id_to_piece(index) for index in range(reader.vocab_size())]


def _publish(model, folder):
    model.config.save_pretrained(folder)
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    return str(folder)


def t5(texts, folder):
    """Its vocabulary has no "|", and its end is token 2.

    Each word is one piece. So small a T5 cannot learn to spell letter by letter: whether it then loops
    depends on rounding, and so on the processor and the number of threads.
    """
    torch.manual_seed(0)
    words = sorted({f"▁{word}" for text in texts for word in text.split()})
    special = {"pad_id": 0, "unk_id": 1, "eos_id": 2, "bos_id": -1, "user_defined_symbols": [*words, "▁;"]}
    size = len(_pieces([*texts, "; :"], folder / "spiece.model", **special))
    config = transformers.T5Config(vocab_size=size + 100, eos_token_id=2, **T5)
    return _publish(transformers.T5ForConditionalGeneration(config), folder)


def gpt2(texts, folder):
    torch.manual_seed(0)
    vocabulary = tokenizers.ByteLevelBPETokenizer()
    vocabulary.train_from_iterator(texts, 700, min_frequency=1, special_tokens=["<|endoftext|>"])
    vocabulary.save_model(str(folder))
    sizes = {"n_embd": 48, "n_layer": 1, "n_head": 4, "bos_token_id": 0, "eos_token_id": 0}
    config = transformers.GPT2Config(vocab_size=vocabulary.get_vocab_size(), **sizes)
    return _publish(transformers.GPT2LMHeadModel(config), folder)


def marian(translations, folder):
    """Trained until it knows these by heart."""
    torch.manual_seed(0)
    pieces = _pieces(list(translations), folder / "source.spm") + _pieces(
        list(translations.values()), folder / "target.spm"
    )
    vocabulary = {
        piece: index for index, piece in enumerate(dict.fromkeys(["</s>", "<unk>", *pieces, "<pad>"]))
    }
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    pad = vocabulary["<pad>"]
    tokens = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
    config = transformers.MarianConfig(
        vocab_size=len(vocabulary), d_model=48, dropout=0.0, scale_embedding=True, **tokens, **MARIAN
    )
    model = transformers.MarianMTModel(config)
    tokenizer = transformers.MarianTokenizer(
        *(str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    )
    batch = tokenizer(
        list(translations), text_target=list(translations.values()), padding=True, return_tensors="pt"
    )
    batch["labels"][batch["labels"] == pad] = -100
    optimiser = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], 5e-3)
    for _ in range(120):
        model(**batch).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        model.get_input_embeddings().weight.data[pad] = 0  # as in Marian's own models
    return _publish(model, folder)
