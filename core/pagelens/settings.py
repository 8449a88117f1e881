"""What a user can choose, through the window, the command line or Python."""

from dataclasses import dataclass
from typing import Literal, get_args

from pagelens.errors import InputError

Device = Literal["auto", "cpu", "cuda", "mps"]
Precision = Literal["auto", "fp32", "bf16", "fp16", "int8", "nf4"]
OcrTokens = Literal["none", "words", "selected", "learned"]
OcrPages = Literal["page-wise", "global"]
ImageDetail = Literal["low", "standard", "high"]
GpuTuning = Literal["off", "on", "compile"]

MAX_TOP_K = 1000


@dataclass(frozen=True)
class Settings:
    model: str | None = None
    """A catalogue name or a folder. None takes the model that suits this machine."""
    device: Device = "auto"
    precision: Precision = "auto"
    gpu_tuning: GpuTuning = "off"
    """Faster paths for an NVIDIA card, which have not yet run on one."""
    top_k: int | None = None
    """Pages to keep. None chooses for each question."""
    ocr_tokens: OcrTokens = "selected"
    ocr_budget: int | None = None
    """Most OCR tokens that the reader gets. None takes the model's own budget."""
    ocr_pages: OcrPages = "page-wise"
    """Whether learned OCR tokens stand for each kept page or for all together."""
    image_detail: ImageDetail = "standard"
    reference: bool = False
    """URaG as published: late interaction alone, fixed k, no OCR tokens, no support check."""
    ocr_script: str = "default"
    """Which recogniser reads scans."""
    cache_gb: float = 10.0

    def __post_init__(self) -> None:
        choices = {
            "device": Device,
            "precision": Precision,
            "gpu_tuning": GpuTuning,
            "ocr_tokens": OcrTokens,
            "ocr_pages": OcrPages,
            "image_detail": ImageDetail,
        }
        for name, kind in choices.items():
            if getattr(self, name) not in get_args(kind):
                raise InputError(f"The {name} setting must be one of {', '.join(get_args(kind))}.")
        if self.top_k is not None and not 1 <= self.top_k <= MAX_TOP_K:
            raise InputError(f"The number of pages to keep must be from 1 to {MAX_TOP_K}.")
        if self.ocr_budget is not None and self.ocr_budget < 1:
            raise InputError("The OCR budget must be at least 1 token.")
        # A cap of nothing would empty the index, OCR and all, and NaN would never trim it.
        if not self.cache_gb > 0:
            raise InputError("The index's cap must be more than 0 GB.")

    def loads_like(self, other: "Settings") -> bool:
        """Whether one loaded model serves both."""
        names = ("model", "device", "precision", "gpu_tuning")
        return all(getattr(self, name) == getattr(other, name) for name in names)
