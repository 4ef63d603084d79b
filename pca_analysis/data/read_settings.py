"""What a user can say about how a file is read. `None` means "decide for me"."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta


class ReadSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """File -> Dataset."""

    separator: Annotated[
        Literal["comma", "semicolon", "tab", "pipe", "spaces"] | None,
        Meta(description="What stands between the cells of a text file."),
    ] = None
    decimal: Annotated[Literal["point", "comma"] | None, Meta(description="The decimal mark.")] = (
        None
    )
    encoding: Annotated[
        str | None, Meta(description="The text encoding, such as utf-8, cp1252 or shift_jis.")
    ] = None
    header_row: Annotated[
        Annotated[int, Meta(ge=0, le=10_000)] | None,
        Meta(description="The row that holds the column names, counted from 1; 0 for none."),
    ] = None
    sheet: Annotated[str | None, Meta(description="The sheet of a workbook.")] = None
    samples_in: Annotated[
        Literal["rows", "columns"] | None,
        Meta(description="Whether each sample is a row or a column of the file."),
    ] = None
    content: Annotated[
        Literal["samples", "matrix"] | None,
        Meta(description="Measured samples, or a covariance or correlation matrix."),
    ] = None
    missing_codes: Annotated[
        tuple[str, ...],
        Meta(description="More values that mean missing, such as -999 or COLUMN=-999."),
    ] = ()
    guess_missing_codes: Annotated[
        bool, Meta(description="Take a code such as -999 as missing when it plainly is one.")
    ] = True
