"""Course material in: one module a format, each yielding headings and passages."""

from foilsmith.formats.documents.folders import find_documents
from foilsmith.formats.documents.reading import DOCUMENT_SUFFIXES, read_document

__all__ = ["DOCUMENT_SUFFIXES", "find_documents", "read_document"]
