"""What is done to the numbers before scaling: learned from the fitted rows, replayed on any."""

from collections.abc import Sequence

import msgspec
import numpy as np

from pca_core import transforms
from pca_core.arrays import Floats, Ints, Mask
from pca_core.censored import undetected_tails
from pca_core.errors import InputError
from pca_core.scaling import column_summary
from pca_core.table import Table

from ..data.dataset import Dataset
from ..data.notices import Notice, counted, listed
from ..data.settings import ModelSettings
from ..data.wavelengths import wavelength, wavelengths
from .centring import Centring, fit_centring
from .status import only_rows
from .steps import STEPS, LearnedStep, Step


class Preparation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    inputs: tuple[str, ...]  # the columns needed from a file
    outputs: tuple[str, ...]  # those of them that remain, in their order
    steps: tuple[LearnedStep, ...] = ()
    centring: Centring | None = None

    def __post_init__(self) -> None:
        """A model file may have been edited, so its parts must be shown to fit together."""
        p = len(self.inputs)
        if self.outputs != self.inputs and not set(self.outputs) <= set(self.inputs):
            raise InputError("The preparation gives columns that are not among its inputs.")
        for learned in self.steps:
            step = _checked_step(learned.name, learned.window, p)
            sizes = len(learned.replacements), len(learned.typical), len(learned.tails)
            wanted = p * step.replaces_zeros, p * bool(step.typical), p * step.tails
            if (
                sizes != wanted
                or min([1, *learned.replacements, *(it[2] for it in learned.tails)]) <= 0
            ):
                raise InputError(f"The saved step {learned.name!r} does not fit its {p} columns.")
        if self.centring and any(len(offsets) != p for offsets in self.centring.offsets):
            raise InputError(f"The saved means of the groups do not fit the {p} columns.")

    @property
    def changes_values(self) -> bool:
        return bool(self.steps or self.centring)

    def apply(self, values: Floats, dataset: Dataset) -> Floats:
        """Prepare the dataset's rows, whose columns are `inputs` before and after.

        A row that a step cannot take, such as a negative under a logarithm, comes back all NaN.
        """
        for learned in self.steps:
            values, _ = _replay(learned, values, self.inputs, np.zeros(len(values), dtype=bool))
        return self.centring.apply(values, dataset) if self.centring else values

    def chosen(self, values: Floats) -> Floats:
        if self.outputs == self.inputs:
            return values
        place = {name: index for index, name in enumerate(self.inputs)}
        return values[:, [place[name] for name in self.outputs]]


def fit_preparation(
    values: Floats, names: Sequence[str], dataset: Dataset, weights: Floats, settings: ModelSettings
) -> tuple[Preparation, Floats, tuple[Notice, ...]]:
    """Learn from the rows of positive weight, and prepare all of them."""
    inputs, notices, fitted = tuple(names), [], weights > 0
    if settings.wavelength_from is not None or settings.wavelength_to is not None:
        within = _within_range(inputs, settings.wavelength_from, settings.wavelength_to)
        if len(within) < len(inputs):
            values, inputs = values[:, within], tuple(inputs[index] for index in within)
            notices.append(
                Notice(f"Kept {counted(len(inputs), 'wavelength')}, {inputs[0]} to {inputs[-1]}.")
            )

    if settings.least_count:
        often = _often_counted(only_rows(values, fitted), settings.least_count)
        if rare := len(inputs) - len(often):
            values, inputs = values[:, often], tuple(inputs[index] for index in often)
            text = f"that rarely reach a count of {settings.least_count}"
            notices.append(Notice(f"Left out {counted(rare, 'feature')} {text}."))
    rows = None if fitted.all() else np.flatnonzero(fitted)
    steps = []
    for name in settings.transform:
        steps.append(_learn(name, Table(values, rows, None), settings.window))
        values, remarks = _replay(steps[-1], values, inputs, fitted)
        notices += remarks
    if any(step.window for step in steps):
        notices += _spacing_notices(inputs)

    centring = None
    if settings.center_within:
        centring, remarks = fit_centring(values, dataset, settings.center_within, weights)
        values, notices = centring.apply(values, dataset), notices + remarks
    outputs = inputs
    if settings.most_variable and settings.most_variable < len(inputs):
        deviations = np.nan_to_num(column_summary(Table(values, rows, None)).deviation)
        ranking = np.argsort(-deviations, kind="stable")[: settings.most_variable]
        outputs = tuple(inputs[index] for index in np.sort(ranking))
        notices.append(
            Notice(f"Kept the {len(outputs):,} most variable of {len(inputs):,} columns.")
        )
    preparation = Preparation(inputs, outputs, tuple(steps), centring)
    return preparation, preparation.chosen(values), tuple(notices)


def _often_counted(values: Floats, least: int) -> Ints:
    if len(often := np.flatnonzero(transforms.often_counted(values, least))) < 2:
        raise InputError(
            f"Hardly any feature reaches a count of {least} in a tenth of the rows. Lower the "
            "least count, transpose a table with samples in columns, or choose another kind."
        )
    return often


def _checked_step(name: str, window: int | None, p: int) -> Step:
    if name not in STEPS:
        raise InputError(f"There is no transform {name!r}; choose from {', '.join(STEPS)}.")
    if STEPS[name].windowed and (window is None or window % 2 == 0 or not 3 <= window <= p):
        raise InputError(
            f"The Savitzky-Golay window must be an odd number from 3 to the number of variables "
            f"({p:,}), not {window}."
        )
    return STEPS[name]


def _learn(name: str, table: Table, window: int) -> LearnedStep:
    step = _checked_step(name, window, table.shape[1])
    typical = step.typical(table) if step.typical else np.empty(0)
    return LearnedStep(
        name,
        window if step.windowed else None,
        tuple(transforms.zero_replacements(table).tolist()) if step.replaces_zeros else (),
        tuple(typical.tolist()),
        tuple(map(tuple, undetected_tails(table.block(), typical).tolist())) if step.tails else (),
    )


def _replay(
    learned: LearnedStep, values: Floats, names: Sequence[str], needed: Mask
) -> tuple[Floats, list[Notice]]:
    """Run one step. A row that it cannot take is refused if it is needed, and else emptied."""
    step, notices = STEPS[learned.name], []
    faulty = np.zeros(len(values), dtype=bool)
    if step.refuses_negatives and (faulty := np.any(values < 0, axis=1)).any():
        if (faulty & needed).any():
            row = int(np.argmax(faulty & needed))
            column = int(np.argmax(values[row] < 0))
            raise InputError(
                f"The step {learned.name!r} cannot take negative values, and {names[column]!r} is "
                f"{values[row, column]:g} in row {row + 1:,}; leave out that row, column or step."
            )
        values = np.where(faulty[:, None], np.nan, values)
    if step.replaces_zeros and (zeros := int(np.count_nonzero(values == 0))):
        text = "Before the logarithm, zeros were set to half their column's smallest positive value"
        notices.append(Notice(f"{text} ({counted(zeros, 'cell')})."))

    result = step.run(values, learned)
    if step.row_fault:
        faulty = np.all(np.isnan(result), axis=1) & ~np.all(np.isnan(values), axis=1)
        if (faulty & needed).any():
            raise InputError(
                f"Row {np.argmax(faulty & needed) + 1:,} {step.row_fault}; "
                f"leave out that row or the step {learned.name!r}."
            )
    if faulty.any():
        rows = listed((np.flatnonzero(faulty) + 1).tolist())
        notices.append(
            Notice(
                f"Rows outside the fit that cannot take {learned.name!r} have no scores: {rows}."
            )
        )
    return result, notices


def _within_range(names: Sequence[str], start: float | None, stop: float | None) -> Ints:
    positions = np.flatnonzero([wavelength(name) is not None for name in names])
    axis = wavelengths([names[index] for index in positions.tolist()])
    if axis is None:
        raise InputError("The variables' names are not wavelengths; clear the wavelength range.")
    # Wavenumbers run downwards, so the two ends may come in either order.
    low, high = sorted([-np.inf if start is None else start, np.inf if stop is None else stop])
    within = positions[(axis >= low) & (axis <= high)]
    if not len(within):
        raise InputError(
            f"No wavelength lies in that range; they run from {axis.min():g} to {axis.max():g}."
        )
    return within


def _spacing_notices(names: Sequence[str]) -> list[Notice]:
    axis = wavelengths(names)
    if axis is None:
        return [Notice("The Savitzky-Golay filter takes the columns as evenly spaced, in order.")]
    steps = np.abs(np.diff(axis))
    if not len(jumps := np.flatnonzero(steps > 1.6 * np.median(steps))):
        return []
    text = (
        f"The wavelengths jump after {listed([names[index] for index in jumps.tolist()])}, but the "
        "Savitzky-Golay filter takes them as evenly spaced, so it is distorted there."
    )
    return [Notice(text, "warning")]
