"""The steps from a file to a Dataset, in their order."""

from dataclasses import replace

from pca_core.errors import InputError

from ..data.dataset import AnySource, Dataset, FrameSource
from ..data.read_settings import ReadSettings
from .formats import read_table
from .frames import read_frame
from .matrix import as_matrix, near_matrix_notices
from .missing_codes import without_missing_codes
from .orientation import oriented
from .roles import with_roles
from .table import RawTable, understanding, with_notices


def read_dataset(source: AnySource, settings: ReadSettings) -> Dataset:
    """Read a file of any known format. Whatever `settings` leaves as None is guessed."""
    return interpreted(open_table(source, settings), source.name, settings)


def open_table(source: AnySource, settings: ReadSettings) -> RawTable:
    if isinstance(source, FrameSource):
        return read_frame(source.frame, settings)
    try:
        file = source.path.open("rb")
    except OSError as error:
        raise InputError(f"{source.name} cannot be opened: {error.strerror}.") from None
    with file:
        return read_table(file, settings)


def interpreted(table: RawTable, name: str, settings: ReadSettings) -> Dataset:
    """Decide what the rows and columns of a table stand for."""
    if table.dataset.image_size:
        dataset = understanding(table.dataset, content="samples", samples_in="rows")
    elif matrix := as_matrix(table, settings):
        dataset = matrix
    else:
        doubts = near_matrix_notices(table, settings)
        table = oriented(table, settings)
        dataset = with_notices(table.dataset, *doubts, *table.notices())
        dataset = without_missing_codes(dataset, settings)
        dataset = understanding(with_roles(dataset, table.named), content="samples")
    dataset.numbers.flags.writeable = False
    return understanding(
        replace(dataset, name=name),
        missing_codes=settings.missing_codes,
        guess_missing_codes=settings.guess_missing_codes,
    )
