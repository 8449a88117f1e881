"""SmolVLM-500M as others run it: stock transformers, and llama.cpp at Q8_0."""

import json
from pathlib import Path

import psutil

from pagelens.models import catalogue, downloads
from tests.benchmarks.speed.measuring import measured, seconds_of

PROMPT_TOKENS = 300

_SOURCE = catalogue.find("SmolVLM-500M").source
_DECODED_TOKENS = 24


def stock(path, page_numbers, question, has_bf16):
    """It is given the five best pages, and is not charged for finding them."""
    import pymupdf
    import torch
    from transformers import AutoModelForImageTextToText, AutoProcessor

    dtype = torch.bfloat16 if has_bf16 else torch.float32
    model = AutoModelForImageTextToText.from_pretrained(_SOURCE.repo, dtype=dtype)
    processor = AutoProcessor.from_pretrained(_SOURCE.repo)

    def answer(**options):
        pages = [pymupdf.open(path)[number - 1] for number in page_numbers]
        text = "\n\n".join(" ".join(page.get_text().split()) for page in pages)
        text += f"\n\nQuestion: {question}\nGive a very brief answer."
        content = [*({"type": "image"} for _ in pages), {"type": "text", "text": text}]
        prompt = processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        images = [page.get_pixmap(dpi=150).pil_image() for page in pages]
        inputs = processor(text=prompt, images=images, return_tensors="pt", **options)
        model.generate(**inputs.to(dtype=dtype), max_new_tokens=_DECODED_TOKENS, do_sample=False)

    def generate(count):
        ids = torch.arange(100, 100 + PROMPT_TOKENS)[None]
        model.generate(input_ids=ids, min_new_tokens=count, max_new_tokens=count, do_sample=False)

    prefill_s = seconds_of(lambda: generate(1), 5)
    decoding_s = seconds_of(lambda: generate(1 + _DECODED_TOKENS), 2) - prefill_s
    return {
        "prefill_s": prefill_s,
        "decoding": _DECODED_TOKENS / decoding_s,
        "untiled_s": seconds_of(lambda: answer(do_image_splitting=False)),
        # Its default of a dozen tiles a page takes many minutes without bf16.
        "question_s": seconds_of(answer) if has_bf16 else None,
    }


def llama_cpp(llama_bench, scratch):
    """Tokens a second, by its own benchmark, with the better of its two kinds of attention."""
    path = Path(scratch) / "smolvlm-q8_0.gguf"
    if not path.exists():
        _write_gguf(path)
    common = [llama_bench, "-m", path, "-t", psutil.cpu_count(logical=False), "-fa", "0,1"]
    tests = {
        "prefill": ["-p", PROMPT_TOKENS, "-n", 0],
        "decoding": ["-p", 0, "-n", _DECODED_TOKENS, "-d", PROMPT_TOKENS],
    }
    runs = {name: measured(*common, "-r", 2, "-o", "json", *test) for name, test in tests.items()}
    return {
        name: max(rate for row in json.loads(run.output) for rate in row["samples_ts"])
        for name, run in runs.items()
    }


def _write_gguf(path):
    """The language model's weights, for timing alone: there is no vocabulary."""
    import gguf
    from safetensors.torch import load_file

    folder = downloads.download(_SOURCE)
    config = json.loads((folder / "config.json").read_bytes())["text_config"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for key, weight in load_file(folder / "model.safetensors").items():
        if key.startswith(("model.text_model.", "lm_head.")):
            name = names.get_name(key.replace("text_model.", ""), try_suffixes=[".weight"])
            kind = gguf.GGMLQuantizationType["Q8_0" if weight.dim() == 2 else "F32"]
            writer.add_tensor(name, gguf.quantize(weight.float().numpy(), kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
