"""Loads weights from a folder: strictly, from safetensors, and without touching the network."""

import contextlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from pagelens.errors import InputError, cause_of
from pagelens.models import int8
from pagelens.models.catalogue import HEAD_PREFIX
from pagelens.models.hardware import Hardware
from pagelens.models.widening import widen

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}

_VISION = [
    "model.connector",
    "model.multi_modal_projector",
    "model.vision_model",
    "model.vision_tower",
    "model.visual",
]

# oneDNN and torch keep a compiled kernel for each of their last 1,024 shapes. Texts come in every
# length, so over a long document that would hold a gigabyte, and save no time.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "96")
os.environ.setdefault("LRU_CACHE_CAPACITY", "96")

# transformers' reports and progress bars would reach the terminal; faults are raised below instead.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@contextlib.contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Turns the libraries' complaints about missing or damaged files into one sentence."""
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        raise _unloadable(folder, error) from error


def pretrained(kind: Any, folder: Path, **options: Any) -> Any:
    """Every `from_pretrained` passes here, so that none reaches the hub or runs a folder's code."""
    if hasattr(kind, "from_config") or issubclass(kind, torch.nn.Module):
        # On a GPU, transformers would fetch code for a model's layers from the hub, and run it.
        options |= {"use_kernels": False, "use_safetensors": True}
    try:
        return kind.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False, **options
        )
    except (ImportError, MemoryError, RuntimeError):
        raise  # The machine's faults, which the engine may step down from.
    except Exception as error:  # For a damaged file, tokenizers raises nothing more specific.
        raise _unloadable(folder, error) from error


def _unloadable(folder: Path, error: Exception) -> InputError:
    return InputError(f"The model in {folder} cannot be loaded ({cause_of(error)}).")


def load_encoder(model_class: Any, folder: Path, hardware: Hardware) -> Any:
    """A small model that reads short texts. On a CPU with bf16 it gains nothing from int8, and
    plain attention is faster than the fused kernel."""
    if (hardware.device, hardware.dtype_name) != ("cpu", "bf16"):
        return load_weights(model_class, folder, hardware)
    return load_weights(model_class, folder, replace(hardware, precision="bf16"), attention="eager")


def load_weights(
    model_class: Any,
    folder: Path,
    hardware: Hardware,
    quantise: bool = False,
    attention: str | None = None,
) -> Any:
    """`quantise` asks for NF4."""
    dtype = DTYPES[hardware.dtype_name]
    config = pretrained(transformers.AutoConfig, folder)
    stored = config.dtype or config.get_text_config().dtype
    widens = (stored, dtype) == (torch.bfloat16, torch.float32) and hardware.precision != "nf4"
    model, report = pretrained(
        model_class,
        folder,
        dtype=stored if widens else dtype,
        device_map=hardware.device,
        attn_implementation=attention,
        quantization_config=_nf4(dtype) if quantise else None,
        output_loading_info=True,
        ignore_mismatched_sizes=True,
    )
    faults = {
        "lacks": report["missing_keys"],
        "has no use for": [k for k in report["unexpected_keys"] if not k.startswith(HEAD_PREFIX)],
        "has the wrong shape for": [key for key, *_ in report["mismatched_keys"]],
    }
    for fault, keys in faults.items():
        if keys:
            raise InputError(f"The model in {folder} {fault} the weight {min(keys)}.")
    if hardware.precision == "int8":
        int8.quantise(model, dtype, [m for name, m in model.named_modules() if name in _VISION])
        # One weight that stayed in the file's mapping would keep all the replaced ones in memory.
        for parameter in model.parameters():
            parameter.data = parameter.data.clone()
    if widens:
        widen(model)
    if quantise:
        _avoid_unfit_kernels(model, hardware.trains)
    return model.eval().requires_grad_(False)


def _nf4(dtype: torch.dtype) -> Any:
    import_bitsandbytes_offline()
    return transformers.BitsAndBytesConfig(
        load_in_4bit=True,
        bnb_4bit_quant_type="nf4",
        bnb_4bit_use_double_quant=True,
        bnb_4bit_compute_dtype=dtype,
        llm_int8_skip_modules=["lm_head", *_VISION],
    )


def import_bitsandbytes_offline() -> None:
    """On import it fetches a CPU kernel from the hub, unless `kernels` seems to be missing."""
    if importlib.util.find_spec("bitsandbytes") is None:
        return
    kernels = sys.modules.get("kernels")
    sys.modules["kernels"] = None  # type: ignore[assignment]
    try:
        importlib.import_module("bitsandbytes")
    finally:
        del sys.modules["kernels"]
        if kernels is not None:
            sys.modules["kernels"] = kernels


def _avoid_unfit_kernels(model: Any, trains: bool) -> None:
    """bitsandbytes picks its AVX-512 kernel for layers of any size, and it takes only some.
    Nor has it a gradient."""
    for module in model.modules():
        if getattr(module, "support_avx512bf16_for_cpu", False):
            fits = module.out_features % 32 == 0 and module.in_features % 64 == 0
            module.support_avx512bf16_for_cpu = fits and not trains
