"""The steps from a file to a Dataset, in their order."""

from collections.abc import Callable
from functools import partial

import msgspec
import numpy as np

from pca_core.errors import InputError

from ..data.dataset import AnySource, Dataset, FrameSource
from ..data.read_plan import ReadPlan
from ..data.read_settings import ReadSettings
from .apply import values
from .apply.finishing import finished
from .apply.shape import reshaped, without_left_out_rows
from .detect.answers import plan_orders
from .detect.exports import plan_export
from .detect.long import plan_absences
from .detect.missing_codes import plan_codes
from .detect.notations import plan_notations
from .detect.roles import plan_roles
from .detect.shape import plan_shape
from .formats import read_table
from .formats.frames import read_frame
from .table import RawTable

Step = Callable[[RawTable], RawTable]
_DIALECT = ("separator", "decimal", "encoding", "header_row", "sheet")


def read_dataset(source: AnySource, settings: ReadSettings) -> Dataset:
    """Read a file of any known format. Whatever `settings` leaves open is guessed.

    This gives what `apply_plan` gives with the plan of `detect_plan`, from one pass over the file.
    """
    return interpreted(open_table(source, settings), source.name, settings)


def detect_plan(source: AnySource, settings: ReadSettings) -> ReadPlan:
    return read_dataset(source, settings).plan


def apply_plan(source: AnySource, plan: ReadPlan) -> Dataset:
    """Read the file that `plan` was made for, without a guess."""
    table = open_table(source, plan).changed(plan=plan)
    for _, follow in _steps(table, plan):
        table = follow(table)
    return finished(table, source.name)


def interpreted(table: RawTable, name: str, settings: ReadSettings) -> Dataset:
    """Each step adds its decisions to the plan and follows them, so the next sees their result."""
    for decide, follow in _steps(table, settings):
        table = follow(decide(table))
    return finished(table, name)


def _steps(table: RawTable, settings: ReadSettings) -> list[tuple[Step, Step]]:
    if table.dataset.image_size:
        return [
            (_plan_pictures, without_left_out_rows),
            (_unchanged, values.with_new_labels),
            (plan_orders, values.with_orders),
        ]
    unsettled = settings.content is None and settings.samples_in is None
    shape = partial(plan_shape, unsettled=unsettled)
    return [
        (plan_export, without_left_out_rows),
        (plan_notations, values.with_notations),
        (shape if settings.dash else lambda table: plan_absences(shape(table)), reshaped),
        (plan_codes, values.without_planned_codes),
        (plan_orders, values.with_orders),
        (plan_roles, _unchanged),
    ]


def _unchanged(table: RawTable) -> RawTable:
    return table


def _plan_pictures(table: RawTable) -> RawTable:
    roles = {name: role for name, role in table.dataset.roles.items() if role != "variable"}
    return table.planned(content="samples", samples_in="rows", roles=roles)


def open_table(source: AnySource, settings: ReadSettings) -> RawTable:
    """The table as the file lays it out, with the settings laid over its plan."""
    if isinstance(source, FrameSource):
        table = read_frame(source.frame, settings)
    else:
        try:
            file = source.path.open("rb")
        except OSError as error:
            raise InputError(f"{source.name} cannot be opened: {error.strerror}.") from None
        with file:
            table = read_table(file, settings)
    dataset = table.dataset
    if not dataset.column_origins:  # a format with typed columns, whose every row is data
        places = {name: at for at, name in enumerate(dataset.columns, 1)}
        table = table.changed(row_origins=np.arange(1, dataset.n_rows + 1), column_origins=places)
    chosen = {field: getattr(settings, field) for field in ReadSettings.__struct_fields__}
    chosen = {field: it for field, it in chosen.items() if it is not None and field not in _DIALECT}
    return table.changed(plan=msgspec.structs.replace(table.plan, **chosen))
