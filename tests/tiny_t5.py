"""A random T5 with a vocabulary of letters, in the layout of a pretrained one."""

import string

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import T5Config, T5ForConditionalGeneration

from pagelens.pdf.geometry import Box
from pagelens.pdf.words import Word


def save(folder):
    pieces = ["<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, *string.digits, *".,$?:/s>"]
    vocabulary = [(piece, -1.0) for piece in dict.fromkeys(pieces)]
    tokenizer = Tokenizer(models.Unigram(vocabulary, unk_id=2))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    torch.manual_seed(0)
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 2, "num_heads": 2}
    T5ForConditionalGeneration(T5Config(vocab_size=len(vocabulary), **sizes)).save_pretrained(
        folder
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "PreTrainedTokenizerFast"}')
    return folder


def line_of(text, top=0.1):
    """Words side by side."""
    texts = text.split()
    return tuple(
        Word(word, Box(at / len(texts), top, (at + 1) / len(texts), top + 0.02), 0, " ")
        for at, word in enumerate(texts)
    )
