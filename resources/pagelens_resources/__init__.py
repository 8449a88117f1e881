"""Files that ship with Pagelens: the model catalogue, retrieval heads, icons and the sample PDF."""

from pathlib import Path

FOLDER = Path(__file__).parent
SAMPLE_PDF = FOLDER / "sample.pdf"
