"""The most that Pagelens opens. Each is well above real use."""

MAX_PAGES = 50_000
MAX_FILE_BYTES = 8_000_000_000
MAX_PAGE_SIDE_POINTS = 720_000
"""254 metres. Pages are drawn to fit, so their size costs nothing."""
MAX_IMAGE_PIXELS = 300_000_000
"""For a page of an image file, which is decoded whole. A0 at 400 dpi has 248 million."""
MAX_RENDER_PIXELS = 150_000_000
PAGE_SECONDS = 30.0
FILE_SECONDS = 180.0
"""To open, repair or save a whole file."""
