"""Bytes to text: which encoding a file has, and a stream that decodes it."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from pca_core.errors import InputError

from ...data.notices import Fix, Notice
from ...data.read_settings import ReadSettings
from ..table import quoted

UNICODE = ("utf-8", "utf-16")
LEGACY = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "gb18030": "Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
# No byte outside this class is ever part of a longer character, but in UTF-16.
_WORD = re.compile(rb"[\x000-9@-\xff]+")
# As in µg and m³: one sign at the edge of a word is a likely letter in any encoding.
_TELLS_NOTHING = re.compile(rb"[\0-\x7f]*+[\x80-\xff]|[\x80-\xff][\0-\x7f]*")


def guess_encoding(sample: bytes, settings: ReadSettings) -> tuple[str, tuple[Notice, ...]]:
    """The encoding, and a notice if it is a guess that could garble a name."""
    if settings.encoding or sample.isascii():
        return settings.encoding or "utf-8", ()
    import chardet

    # The detector weighs prose, so digits and English labels would drown the few words that tell.
    words = [word for word in dict.fromkeys(_WORD.findall(sample)) if not word.isascii()]
    ranked = chardet.detect_all(
        b"".join(word + b" " for word in words if not _TELLS_NOTHING.fullmatch(word)),
        ignore_threshold=True,
        compat_names=False,
        include_encodings=[*UNICODE, *LEGACY],
        no_match_encoding=None,
        empty_input_encoding="cp1252",
    )
    names = [name for match in ranked if (name := match["encoding"])]
    if not names:
        raise not_text()
    if names[0] in UNICODE:
        return names[0], ()
    # Of encodings that give the same text, the commonest stands for all.
    texts = {name: b" ".join(words).decode(name, "replace") for name in LEGACY}
    readings = {texts[name]: name for name in reversed(LEGACY)}
    best, *others = dict.fromkeys(readings[texts[it]] for it in (*names, *LEGACY) if it in LEGACY)
    shown = {name: quoted(text.partition(" ")[0]) for name, text in texts.items()}
    fixes = [
        Fix(f"Read as {LEGACY[name]}: {shown[name]}", {"encoding": name})
        for name in others
        if "\ufffd" not in texts[name]
    ]
    text = f"The file is not Unicode; it is read as {best} ({LEGACY[best]}), as in {shown[best]}."
    return best, (Notice(text, fixes=tuple(fixes[:3])),)


def not_text() -> InputError:
    return InputError(
        "The file is not a table in a known format or encoding; save it as UTF-8 CSV or as a "
        "workbook, or choose its encoding."
    )


@contextmanager
def decoded(file: IO[bytes], encoding: str) -> Iterator[IO[str]]:
    file.seek(0)
    try:
        stream = io.TextIOWrapper(file, encoding)
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding named {encoding!r}; try utf-8 or cp1252.") from None
    try:
        yield stream
    except UnicodeError:
        raise InputError(f"The file is not all {encoding} text; choose another encoding.") from None
    finally:
        if not file.closed:  # it is, when a cancelled read is tidied up later
            stream.detach()
