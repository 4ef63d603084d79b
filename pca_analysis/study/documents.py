"""What the model and project formats share: JSON that names its format and its version."""

from typing import TypeVar

import msgspec

from pca_core.errors import InputError

Content = TypeVar("Content")


class Header(msgspec.Struct, frozen=True):
    format: str
    version: int


def format_name(kind: str) -> str:
    return f"pca-workbench {kind}"


def decode_document(
    text: bytes, content: type[Content], kind: str, version: int, name: str
) -> Content:
    """The file `name` as a `kind` of document, "model" or "project", of at most `version`."""
    if format_name(kind).encode() not in text:
        raise foreign(name, kind)
    try:
        header = msgspec.json.decode(text, type=Header)
        if header.format != format_name(kind):
            raise foreign(name, kind)
        if header.version > version:
            raise InputError(
                f"{name} is a {kind} file of version {header.version}, and this release reads up "
                f"to version {version}. Install a newer PCA Workbench to open it."
            )
        return msgspec.json.decode(text, type=content)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise damaged(name, kind, str(error)) from None


def foreign(name: str, kind: str) -> InputError:
    return InputError(f"{name} is not a PCA Workbench {kind} file. Export one from an analysis.")


def damaged(name: str, kind: str, fault: str) -> InputError:
    return InputError(f"{name} is a damaged {kind} file ({fault[:200]}). Export or copy it again.")
