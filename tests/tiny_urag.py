"""The URaG test vectors' checkpoint, and tokenizers for it, since it comes with none."""

import json
import shutil
from pathlib import Path

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

VECTORS = Path(__file__).parent / "data" / "urag-vectors"

_TEXT = """Pagelens finds the page that holds the answer to a question about a report, a contract or
a manual. How many people work there? What was the total in the year? Please try to answer the
question with short words or phrases if possible. You are a helpful assistant. system user"""


def with_special_tokens(tokenizer, vectors):
    """Put the control tokens at the ids that the checkpoint knows them by."""
    special = json.loads((vectors / "expected.json").read_text())["special_tokens"]
    size = json.loads((vectors / "checkpoint" / "config.json").read_text())["vocab_size"]
    return _with_ids(tokenizer, {token: ids["id"] for token, ids in special.items()}, size)


def _with_ids(tokenizer, special, size):
    state = json.loads(tokenizer.to_str())
    vocabulary = state["model"]["vocab"]
    vocabulary.update(special)
    vocabulary.update({f"unused{i}": i for i in set(range(size)) - set(vocabulary.values())})
    tokenizer = Tokenizer.from_str(json.dumps(state))
    tokenizer.add_special_tokens(list(special))
    return tokenizer


def reference_tokenizer(vectors):
    """Knows the tokens of the vectors' prompts, and splits text where Qwen's would."""
    tokens = json.loads((vectors / "expected.json").read_text())["text_tokens"]
    vocabulary = {text: ids[0] for text, ids in tokens.items()}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, continuing_subword_prefix=""))
    pieces = Regex(r" ?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+\n*|\s")
    tokenizer.pre_tokenizer = pre_tokenizers.Split(pieces, "isolated")
    return with_special_tokens(tokenizer, vectors)


def tiny_model_folder(folder):
    """The checkpoint with a byte-level tokenizer, which can spell any text."""
    shutil.copytree(VECTORS / "checkpoint", folder)
    return save_tokenizer(folder)


def save_tokenizer(folder, text=_TEXT, config=None):
    """`config` is a flat Qwen2.5-VL config, by default the checkpoint's."""
    config = config or json.loads((VECTORS / "checkpoint" / "config.json").read_text())
    special = {
        "<|endoftext|>": config["bos_token_id"],
        "<|im_start|>": config["eos_token_id"] - 1,
        "<|im_end|>": config["eos_token_id"],
        "<|vision_start|>": config["vision_start_token_id"],
        "<|vision_end|>": config["vision_end_token_id"],
        "<|image_pad|>": config["image_token_id"],
    }
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    size = config["bos_token_id"] - 96
    trainer = trainers.BpeTrainer(vocab_size=size, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator([text], trainer)
    _with_ids(tokenizer, special, config["vocab_size"]).save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "PreTrainedTokenizerFast"}')
    return folder
