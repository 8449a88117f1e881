"""What this machine can run: the device, the precision, and the model that suits them."""

import functools
import platform
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from pagelens.errors import InputError
from pagelens.models import catalogue, stated_use
from pagelens.models.catalogue import ModelEntry
from pagelens.settings import GpuTuning, Settings

DtypeName = Literal["bf16", "fp16", "fp32"]


@dataclass(frozen=True)
class Hardware:
    device: Literal["cpu", "cuda", "mps"]
    precision: Literal["fp32", "bf16", "fp16", "nf4", "int8"]
    dtype_name: DtypeName
    """The type that sums are computed in, also where the weights are quantised."""
    gpu_name: str | None = None
    gpu_gb: float = 0.0
    gpu_note: str | None = None
    """Why a GPU that is present is not used."""
    tuning: GpuTuning = "off"
    """Whether to take the paths that are shaped for a GPU."""
    trains: bool = False
    """Whether gradients must pass the model, which rules out kernels that have none."""


class Gpu(NamedTuple):
    name: str
    gb: float
    has_bf16: bool = False
    problem: str | None = None
    """Why torch cannot use it."""


def suits(gpu_gb: int, gpu: Gpu | None) -> bool:
    """Whether a model that needs this much GPU memory runs. A 6 GB card reports a little less."""
    return not gpu_gb or (gpu is not None and not gpu.problem and gpu.gb >= gpu_gb * 0.93)


def detect(settings: Settings) -> Hardware:
    """Resolve "auto" in the device and the precision."""
    gpu = find_gpu() if settings.device in ("auto", "cuda") else None
    device, note = _choose_device(settings, gpu)
    native: DtypeName
    if gpu and device == "cuda":
        native = "bf16" if gpu.has_bf16 else "fp16"
    elif device == "mps":
        native = "fp16"
    else:
        native = "bf16" if cpu_has_bf16() else "fp32"
    precision = settings.precision
    if precision == "auto":
        # Only x86 is known to have fast kernels for int8.
        precision = (
            "nf4" if device == "cuda" else "int8" if device == "cpu" and is_x86() else native
        )
    if precision == "int8" and device != "cpu":
        raise InputError(
            "The precision int8 is for a CPU: choose the device cpu or the precision auto."
        )
    if precision == "nf4" and device == "mps":
        # There bitsandbytes fetches its kernel from the hub at the first product.
        raise InputError("The precision nf4 is not for an Apple GPU: choose the precision auto.")
    if precision == "bf16" and device == "cuda":
        precision = native
    return Hardware(
        device=device,
        precision=precision,
        dtype_name=native if precision in ("nf4", "int8") else precision,
        gpu_name=gpu.name if gpu else None,
        gpu_gb=gpu.gb if gpu else 0.0,
        gpu_note=note,
        tuning=settings.gpu_tuning if device == "cuda" else "off",
    )


def choose_model(settings: Settings) -> ModelEntry:
    """The model that the settings name, else this machine's default."""
    if settings.model is not None:
        return catalogue.find(settings.model)
    return default_model(find_gpu() if settings.device in ("auto", "cuda") else None)


def default_model(gpu: Gpu | None) -> ModelEntry:
    """Once the user has said whether the use is commercial, the strongest that they may use."""
    commercial = stated_use.is_commercial() if gpu else None
    if commercial is not None and (permitted := readers_for(gpu, commercial)):
        return permitted[0]
    return next(e for e in catalogue.entries() if e.is_default and suits(e.gpu_gb, gpu))


def readers_for(gpu: Gpu | None, commercial: bool) -> list[ModelEntry]:
    """Those that fit the card and whose licences permit the use, strongest first."""
    return [
        entry
        for entry in catalogue.entries()
        if entry.gpu_gb and suits(entry.gpu_gb, gpu) and (entry.commercial_use or not commercial)
    ]


def _choose_device(
    settings: Settings, gpu: Gpu | None
) -> tuple[Literal["cpu", "cuda", "mps"], str | None]:
    if settings.device == "mps":
        import torch

        if not torch.backends.mps.is_available():
            raise InputError("There is no Apple GPU to use here: choose the device cpu or auto.")
        return "mps", None
    if settings.device == "cuda":
        if gpu is None:
            raise InputError("There is no NVIDIA GPU to use here: choose the device cpu or auto.")
        if gpu.problem:
            raise InputError(gpu.problem)
        return "cuda", None
    if gpu is None or gpu.problem:
        return "cpu", gpu.problem if gpu else None
    entry = choose_model(settings)
    if not (settings.model or entry.gpu_gb):
        # The card fits no default of its own, and the note says which one it misses.
        entry = next(each for each in catalogue.entries() if each.is_default)
    if suits(entry.gpu_gb, gpu):
        return "cuda", None
    return "cpu", (
        f"The {gpu.name} is not used: it has {gpu.gb:.0f} GB of memory, "
        f"and {entry.name} needs {entry.gpu_gb} GB."
    )


@functools.cache
def find_gpu() -> Gpu | None:
    """The first NVIDIA card. torch takes seconds to import, so it is asked only if one is there."""
    smi = shutil.which("nvidia-smi")
    # A container may have the device without the driver's tools, and WSL has neither on its path.
    if not smi and not any(Path(node).exists() for node in ("/dev/nvidiactl", "/dev/dxg")):
        return None
    import torch

    is_packaged = getattr(sys, "frozen", False)
    if torch.cuda.is_available():
        card = torch.cuda.get_device_properties(0)
        built_for = [int("".join(filter(str.isdigit, a))) for a in torch.cuda.get_arch_list()]
        problem = None
        if card.major * 10 + card.minor < min(built_for, default=0):
            problem = (
                f"The {card.name} is not used: it is older than this PyTorch supports, so install "
                f"{'Pagelens with pip and ' if is_packaged else ''}a build for an earlier CUDA "
                "from pytorch.org/get-started."
            )
        return Gpu(card.name, card.total_memory / 2**30, card.major >= 8, problem)
    gpu = _ask_driver(smi) if smi else None
    if gpu is None:
        return None
    if torch.version.cuda is None and is_packaged:
        advice = "this is the CPU variant of Pagelens, so get the CUDA one"
    elif torch.version.cuda is None:
        advice = "this PyTorch has no CUDA, so install a CUDA build from pytorch.org/get-started"
    else:
        advice = (
            f"CUDA {torch.version.cuda} cannot see it, "
            "so update NVIDIA's driver and check CUDA_VISIBLE_DEVICES"
        )
    return gpu._replace(problem=f"The {gpu.name} is not used: {advice}.")


def _ask_driver(smi: str) -> Gpu | None:
    try:
        cards = subprocess.run(
            [smi, "--query-gpu=name,memory.total", "--format=csv,noheader,nounits"],
            capture_output=True,
            text=True,
            check=True,
            timeout=10,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        name, mebibytes = cards.stdout.partition("\n")[0].rsplit(",", 1)
        return Gpu(name, float(mebibytes) / 1024)
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def is_x86() -> bool:
    return platform.machine().lower() in ("amd64", "x86_64")


@functools.cache
def cpu_has_bf16() -> bool:
    """Whether bf16 runs in hardware. Where it is emulated, it is several times slower than fp32."""
    if sys.platform == "linux":
        flags = set(Path("/proc/cpuinfo").read_text("utf-8", "replace").split())
        return bool(flags & {"avx512_bf16", "amx_bf16", "bf16"})
    if not is_x86():
        return False
    import torch

    return torch.cpu._is_avx512_bf16_supported()
