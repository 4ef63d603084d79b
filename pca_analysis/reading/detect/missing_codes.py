"""The numbers that plainly stand for a missing value."""

from ...data.missing_codes import likely_missing_codes
from ...data.read_plan import PlannedCode
from ..table import RawTable


def plan_codes(table: RawTable) -> RawTable:
    numbers, names = table.dataset.numbers, table.dataset.numeric
    if not table.plan.guess_missing_codes or not numbers.size:
        return table
    codes = tuple(
        PlannedCode(
            code.value,
            tuple(names[place] for place in code.columns),
            code.cells,
            tuple(code.as_settings(numbers, names)),
        )
        for code in likely_missing_codes(numbers)
        if code.plain
    )
    return table.planned(codes=codes)
