"""URaG and the passage selector with random weights, which take as long as real ones."""

import json

import torch
import transformers
from safetensors.torch import save_file

from pagelens.models import heads
from pagelens.models.catalogue import HEAD_PREFIX
from tests import tiny_urag

SHAPES = {
    "3B": tiny_urag.VECTORS / "qwen2.5-vl-3b.config.json",
    "7B": tiny_urag.VECTORS / "qwen2.5-vl-7b.config.json",
    "tiny": tiny_urag.VECTORS / "checkpoint" / "config.json",
}


def stock_model(shape, device):
    config = transformers.AutoConfig.from_pretrained(SHAPES[shape])
    with torch.device(device):
        model = transformers.AutoModelForImageTextToText.from_config(config, dtype=torch.bfloat16)
    return model.eval().requires_grad_(False)


def save_reader(folder, shape, device, text):
    """Its tokenizer spells each word of `text` in one token, as the real one mostly would."""
    torch.manual_seed(0)
    model, config = stock_model(shape, device), json.loads(SHAPES[shape].read_text())
    # It never chooses to stop, so every answer is as long as it may be.
    model.lm_head.weight[[config["bos_token_id"], config["eos_token_id"]]] = 0
    model.save_pretrained(folder)
    head = heads.new_head(config["hidden_size"]).text.state_dict()
    save_file({HEAD_PREFIX + name: w for name, w in head.items()}, folder / "head.safetensors")
    transformers.Qwen2VLImageProcessorPil().save_pretrained(folder)
    return tiny_urag.save_tokenizer(folder, text, config)


def save_selector(folder, shape, text):
    """Of the shape of ms-marco-MiniLM-L6-v2."""
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *dict.fromkeys(text.lower().split())]
    config = transformers.BertConfig(
        vocab_size=len(words) if shape == "tiny" else 30522,
        hidden_size=384,
        intermediate_size=1536,
        num_hidden_layers=1 if shape == "tiny" else 6,
        num_labels=1,
    )
    transformers.BertForSequenceClassification(config).save_pretrained(folder)
    vocabulary = {word: index for index, word in enumerate(words)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return folder
