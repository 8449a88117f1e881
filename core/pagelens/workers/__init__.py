"""Processes that run PyMuPDF and PaddleOCR, so that a hang or a crash costs only one call."""

# What comes between the executable and a worker's module. The frozen app knows a worker by it.
# -P keeps files in the user's current folder from shadowing modules.
PYTHON_OPTIONS = ["-P", "-m", "pagelens.workers.serve"]
