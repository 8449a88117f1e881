"""Which words of a text layer a reader can see. Where there is doubt, the pixels decide."""

import functools
import statistics

import numpy as np
import pymupdf

from pagelens.pdf.files import to_display
from pagelens.pdf.marks import Marks, centred_in, first_around
from pagelens.pdf.reading import Token
from pagelens.pdf.text_layer import LayerWord

_FAINTEST = 12
"""Of 255. A smaller difference in colour cannot be read."""
_SMALLEST_POINTS = 1.2
_PIXELS_PER_EM = 11
_LONGEST_SIDE = 3000


def split(
    page: pymupdf.Page, words: list[LayerWord], marks: Marks
) -> tuple[list[Token], list[Token]]:
    """The words that show, and those that are hidden on or under a picture as a scan's are."""
    words = [word for word in words if word.token.size >= _SMALLEST_POINTS]
    if not words:
        return [], []
    rects = np.array([word.token.rect for word in words])
    on_page = centred_in(rects, np.array([page.rect]))
    covers = marks.rects[marks.is_cover]
    doubtful = first_around(rects, covers, core=0.7) < len(covers)
    on_picture = centred_in(rects, marks.rects[marks.is_image])
    under_picture = _drawn_before_a_picture(rects, marks) if on_picture.any() else on_picture
    pixels = _Pixels(page, statistics.median(word.token.size for word in words))
    shown: list[Token] = []
    hidden: list[Token] = []
    legible = True
    for index in np.flatnonzero(on_page).tolist():
        token, colour, _ = words[index]
        if colour is None and not on_picture[index]:
            continue
        if not (doubtful[index] or colour is None or min(colour.to_bytes(3)) > 215):
            legible = True
        elif any(map(str.isalnum, token.text)):
            legible = pixels.show_ink(token) or (colour is None and pixels.show_ink_above(token))
        else:
            # Punctuation has little ink, and on a scan it goes the way of the word before.
            legible = legible if colour is None else pixels.show_any_ink(token)
        if legible:
            covered = colour is None or (under_picture[index] and not pixels.depend_on(token))
            (hidden if covered else shown).append(token)
    return shown, hidden


def _drawn_before_a_picture(rects: np.ndarray, marks: Marks) -> np.ndarray:
    texts, images = np.flatnonzero(marks.is_text), np.flatnonzero(marks.is_image)[::-1]
    first_text = np.append(texts, len(marks.rects))[first_around(rects, marks.rects[texts])]
    last_image = np.append(images, -1)[first_around(rects, marks.rects[images])]
    return first_text < last_image


class _Pixels:
    """The page is drawn only if some word needs it."""

    def __init__(self, page: pymupdf.Page, usual_size: float) -> None:
        self._page = page
        self._scale = min(_PIXELS_PER_EM / min(usual_size, 10), _LONGEST_SIDE / max(page.rect[2:]))

    def show_ink(self, token: Token) -> bool:
        """False if a stretch of the word is blank, since a box may cover only its secret part."""
        if token.size * self._scale < 4 or token.angle % 90:
            return self.show_any_ink(token)
        band = self._crop(self._drawn, token._replace(size=0.45 * token.size))
        if token.angle % 180:
            band = band.swapaxes(0, 1)
        varied = np.ptp(band, axis=0).max(axis=1) > _FAINTEST
        varied[1:] |= np.abs(band[0, 1:] - band[0, :-1]).max(axis=1) > _FAINTEST
        inked = np.flatnonzero(np.concatenate([[True], varied, [True]]))
        longest_blank = np.diff(inked).max() - 1
        if token.length < 1.2 * token.size or "_" in token.text or ".." in token.text:
            return bool(varied[1:-1].any() if len(varied) > 4 else varied.any())
        return bool(longest_blank < min(1.2 * token.size * self._scale, 0.75 * len(varied)))

    def show_ink_above(self, token: Token) -> bool:
        """A scan's hidden words often sit a little low, on the bare paper between two lines."""
        on_paper = np.median(self._crop(self._drawn, token)) > 190
        return bool(on_paper) and self.show_ink(token._replace(y=token.y - 0.5 * token.size))

    def show_any_ink(self, token: Token) -> bool:
        return bool(np.ptp(self._crop(self._drawn, token), axis=(0, 1)).max() > _FAINTEST)

    def depend_on(self, token: Token) -> bool:
        """Whether the page looks different without the word: a picture may be see-through."""
        change = self._crop(self._drawn, token) - self._crop(self._drawn_without_text, token)
        return bool(np.abs(change).max() > _FAINTEST)

    @functools.cached_property
    def _drawn(self) -> np.ndarray:
        return self._draw(self._page)

    @functools.cached_property
    def _drawn_without_text(self) -> np.ndarray:
        with pymupdf.open() as scratch:
            number = self._page.number
            scratch.insert_pdf(
                self._page.parent, from_page=number, to_page=number, links=False, widgets=False
            )
            page = scratch[0]
            page.add_redact_annot(page.rect * ~to_display(page), fill=False)
            page.apply_redactions(pymupdf.PDF_REDACT_IMAGE_NONE, pymupdf.PDF_REDACT_LINE_ART_NONE)
            return self._draw(page)

    def _draw(self, page: pymupdf.Page) -> np.ndarray:
        pixmap = page.get_pixmap(matrix=pymupdf.Matrix(self._scale, self._scale))
        return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, 3)

    def _crop(self, image: np.ndarray, token: Token) -> np.ndarray:
        x0, y0, x1, y1 = (max(0, round(value * self._scale)) for value in token.rect)
        x0, y0 = min(x0, image.shape[1] - 1), min(y0, image.shape[0] - 1)
        return image[y0 : max(y1, y0 + 1), x0 : max(x1, x0 + 1)].astype(np.int16)
