"""Chunks of bytes as UTF-8 text with one kind of line ending."""

import codecs
import re
from collections.abc import Iterator

import numpy as np

from pca_cli.errors import DataError


class Decoder:
    def __init__(self, name: str, encoding: str | None) -> None:
        self.name, self._given = name, encoding
        self.encoding: str | None = None  # known once a byte outside ASCII has come

    def text(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        return _with_newlines(self._decoded(chunks))

    def _decoded(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        decoder = None
        for chunk in chunks:
            # ASCII is already UTF-8, and says nothing of the encoding.
            if decoder is None and (self._given or not chunk.isascii() or b"\0" in chunk):
                self.encoding = self._given or self._detect(chunk)
                decoder = codecs.getincrementaldecoder(self.encoding)()
            try:
                yield chunk if decoder is None else decoder.decode(chunk).encode()
            except UnicodeError as error:
                at = getattr(error, "start", 0)
                near = getattr(error, "object", chunk)[max(at - 30, 0) : at + 10]
                raise DataError(
                    f"{self.name} is not valid {self.encoding} at {near!r}.\n"
                    "Name its encoding with --encoding, such as cp1252."
                ) from None
        if decoder and decoder.getstate()[0]:
            raise DataError(f"{self.name} ends in the middle of a {self.encoding} character.\nIs it cut off?")

    def _detect(self, chunk: bytes) -> str:
        import chardet

        first = re.search(rb"[^\x01-\x7f]", chunk)
        sample = chunk[max(first.start() - 1000, 0) if first else 0 :]
        found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
        if not found["encoding"]:
            raise DataError(
                f"{self.name} is not text, gzip, xlsx, Parquet or .npy.\nIf it is text, name its --encoding."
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
