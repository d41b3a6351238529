"""PDF. A page holds only placed glyphs, so its columns, paragraphs and headings are worked out here."""

from foilsmith.core.errors import InputError
from foilsmith.formats.documents.parts import Reading, numbered_places
from foilsmith.formats.documents.pdf.furniture import front_matter, without_furniture
from foilsmith.formats.documents.pdf.glyphs import body_style, read_pages
from foilsmith.formats.documents.pdf.layout import lines_in_order
from foilsmith.formats.documents.pdf.paragraphs import paragraphs_of
from foilsmith.formats.documents.pdf.structure import parts_of


def read(name: str, data: bytes) -> Reading:
    pages = read_pages(name, data)
    if not any(page.fragments for page in pages):
        raise InputError(f"{name} has no text. If it is a scan, run text recognition (OCR) on it first.")
    body = body_style(pages)
    pages = without_furniture(pages, body)
    textless = [page for page in pages if not page.fragments]
    warnings = []
    if scanned := [page.number for page in textless if page.has_graphics]:
        warnings.append(f"No readable text on {numbered_places('page', scanned)}: a scan or a picture?")
    if blank := [page.number for page in textless if not page.has_graphics]:
        warnings.append(f"No text on {numbered_places('page', blank)}: blank.")
    if len(textless) == len(pages):
        raise InputError(f"{name} has no text. If it is a scan, run text recognition (OCR) on it first.")
    left_out = front_matter(pages)
    lines = [line for page in pages if page.number not in left_out for line in lines_in_order(page)]
    slides = all(page.width > 1.2 * page.height for page in pages)
    return Reading(parts_of(paragraphs_of(lines, body), body, slides), paged=True, warnings=warnings)
