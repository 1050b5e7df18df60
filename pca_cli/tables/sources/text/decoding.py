"""Chunks of bytes as UTF-8 text with one kind of line ending."""

import codecs
import re
from collections.abc import Iterator

import numpy as np

from pca_cli.errors import DataError

# Among more candidates, a short Western table is often taken for another script, and its £ or ° for letters.
_CANDIDATES = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252")


class Decoder:
    def __init__(self, name: str, encoding: str | None) -> None:
        self.name, self._given = name, encoding
        self.encoding: str | None = None  # known once a byte outside ASCII has come

    def notes(self) -> list[str]:
        if self._given or not self.encoding or self.encoding.lower().startswith("utf"):
            return []
        return [f"{self.name} is not Unicode, and was read as {self.encoding}. If names look wrong, use --encoding."]

    def text(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        return _with_newlines(self._decoded(chunks))

    def _decoded(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        decoder = None
        for chunk in chunks:
            # ASCII is already UTF-8, and says nothing of the encoding.
            if decoder is None and (self._given or not chunk.isascii() or b"\0" in chunk):
                if not self._given and not chunk.endswith(b"\n"):
                    chunk += next(chunks, b"")  # so that the line with the first such byte is whole
                self.encoding = self._given or self._detect(chunk)
                decoder = codecs.getincrementaldecoder(self.encoding)()
            try:
                yield chunk if decoder is None else decoder.decode(chunk).encode()
            except UnicodeError as error:
                at = getattr(error, "start", 0)
                near = getattr(error, "object", chunk)[max(at - 30, 0) : at + 10]
                raise DataError(
                    f"{self.name} is not valid {self.encoding} at {near!r}.\n"
                    f"Name {'another' if self._given else 'its'} encoding with --encoding."
                ) from None
        if decoder and decoder.getstate()[0]:
            raise DataError(f"{self.name} ends in the middle of a {self.encoding} character.\nIs it cut off?")

    def _detect(self, chunk: bytes) -> str:
        import chardet

        first = re.search(rb"[^\x01-\x7f]", chunk)
        at = first.start() if first else 0
        start, end = chunk.rfind(b"\n", 0, at) + 1, chunk.rfind(b"\n", at) + 1
        lines = chunk if b"\0" in chunk else chunk[start : end or None]  # UTF-16 has no one byte for a newline
        found = chardet.detect(lines, include_encodings=_CANDIDATES, prefer_superset=True)
        if not found["encoding"]:
            raise DataError(
                f"{self.name} is not text, nor any format that pcactl knows.\nIf it is text, name its --encoding."
            )
        return found["encoding"]


def _with_newlines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Every line ending becomes \\n."""
    split = False
    for chunk in chunks:
        ended, chunk = chunk.endswith(b"\r"), chunk.removeprefix(b"\n") if split else chunk
        split = ended
        yield _without_returns(chunk) if b"\r" in chunk else chunk


def _without_returns(chunk: bytes) -> bytes:
    data = np.frombuffer(chunk, np.uint8)
    if ((data[:-1] == ord("\r")) & (data[1:] != ord("\n"))).any() or chunk.endswith(b"\r"):
        return chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return chunk.replace(b"\r", b"")  # several times faster than searching for the pair
