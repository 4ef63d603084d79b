"""What each card shows beyond the settings: its own options, and the selected rows."""

import msgspec

OptionValue = str | int | float | None
Options = dict[str, dict[str, OptionValue]]  # by card, then by option


class ViewState(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    options: Options = {}
    selection: str = ""  # see `packed_rows`
