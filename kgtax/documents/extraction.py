"""The text of a file that is one document: plain text, Markdown, HTML, PDF or docx."""

import io
import re
from collections.abc import Callable

from kgtax import limits
from kgtax.errors import InputError, first_line
from kgtax.formats.reading import Source, checked_zip

_FRONT_MATTER = re.compile(r"\A---\r?\n(\w+:.*?\n)---\r?\n", re.DOTALL)
_FRONT_TITLE = re.compile(r"^title:\s*(.+)", re.MULTILINE)


def plain_text(source: Source) -> str:
    text = source.decode(source.read(limits.DOCUMENT_BYTES, "the document"))
    return re.sub(r"\r\n?", "\n", source.check_decoded(text, 1))


def _without_markup(html: str) -> str:
    import html_text

    return str(html_text.extract_text(html))


def _html(source: Source) -> str:
    return _without_markup(plain_text(source))


def _markdown(source: Source) -> str:
    from markdown_it import MarkdownIt

    text = plain_text(source)
    if front := _FRONT_MATTER.match(text):
        text = "\n\n".join([*(title.strip("\"' ") for title in _FRONT_TITLE.findall(front[1])), text[front.end() :]])
    return _without_markup(MarkdownIt().enable("table").render(text))


def _pdf(source: Source) -> str:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(source.read(limits.FILE_BYTES, "its size")) as pdf:
            text = "\n\n".join(page.get_textpage().get_text_range() for page in pdf)
    except pypdfium2.PdfiumError as error:
        raise InputError(f"cannot be read as a PDF: {first_line(error)}", source.name) from None
    if not text.strip():
        raise InputError("this PDF has no text layer; if it is a scan, run OCR on it first", source.name)
    # PDFium marks a word broken at the end of a line with U+FFFE. Other line ends are mostly not sentence ends.
    return re.sub(r"\r\n(?=[a-z])", " ", text.replace("\ufffe", "")).replace("\r\n", "\n")


def _docx(source: Source) -> str:
    import mammoth

    content = io.BytesIO(source.read(limits.FILE_BYTES, "its size"))
    checked_zip(content, source.name)
    try:
        html = mammoth.convert_to_html(content, convert_image=lambda image: []).value
    except Exception as error:  # mammoth passes on whatever its zip and XML parsers raise.
        raise InputError(f"cannot be read as a Word document: {first_line(error)}", source.name) from None
    return _without_markup(html)


EXTRACTORS: dict[str, Callable[[Source], str]] = {
    "text": plain_text,
    "markdown": _markdown,
    "html": _html,
    "pdf": _pdf,
    "docx": _docx,
}
