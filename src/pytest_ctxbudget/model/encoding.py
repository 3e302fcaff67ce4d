"""Bytes as people save them, to text and back."""

import codecs
from typing import NamedTuple

from pytest_ctxbudget.model.errors import NotTextError, UnreadableError

MAX_BYTES = 8 * 1024 * 1024

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Saved(NamedTuple):
    """A file's text with its own line ends, and what it takes to save it the same way."""

    text: str
    mark: bytes = b""
    codec: str = "utf-8"

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec)


def decode(data: bytes) -> str:
    """The text that is measured: the same on every system."""
    text = decode_as_saved(data).text
    return text.replace("\r\n", "\n") if "\r" in text else text


def decode_as_saved(data: bytes) -> Saved:
    mark, codec = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))
    if data.startswith(codecs.BOM_UTF32_LE) or (not mark and _looks_like_utf16(data)):
        raise UnreadableError("is UTF-32, or UTF-16 with no byte order mark. Save it as UTF-8.")
    if codec == "utf-8" and b"\0" in data:
        raise NotTextError("is a binary file.")
    if len(data) > MAX_BYTES:
        raise UnreadableError("is over 8 MiB, the most that is read. Split it, or exclude it.")
    try:
        return Saved(data[len(mark) :].decode(codec), mark, codec)
    except UnicodeDecodeError as error:
        offset = error.start + len(mark)
        raise UnreadableError(
            f"is not valid {codec.upper()} at byte offset {offset}. Save it as UTF-8."
        ) from None


def _looks_like_utf16(data: bytes) -> bool:
    """Such a file is full of zero bytes, and must not be passed over as binary."""
    if len(data) < 8 or 0 not in data[:2]:
        return False
    zeros, letters = sorted((data[0:64:2], data[1:64:2]))
    return not any(zeros) and all(9 <= letter < 127 for letter in letters)
