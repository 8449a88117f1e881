"""What a user can choose, through the window, the command line or Python."""

from dataclasses import dataclass
from typing import Literal

Device = Literal["auto", "cpu", "cuda", "mps"]
Precision = Literal["auto", "fp32", "bf16", "fp16", "nf4"]
OcrTokens = Literal["none", "words", "selected", "learned"]
ImageDetail = Literal["low", "standard", "high"]


@dataclass(frozen=True)
class Settings:
    model: str | None = None
    """A catalogue name or a folder. None takes the model that suits this machine."""
    device: Device = "auto"
    precision: Precision = "auto"
    top_k: int | None = None
    """Pages to keep. None chooses for each question."""
    ocr_tokens: OcrTokens = "selected"
    ocr_budget: int | None = None
    """Most OCR tokens that the reader gets. None takes the model's own budget."""
    image_detail: ImageDetail = "standard"
    reference: bool = False
    """URaG as published: late interaction alone, fixed k, no OCR tokens, no support check."""
    ocr_script: str = "default"
    """Which recogniser reads scans."""
    cache_gb: float = 10.0
