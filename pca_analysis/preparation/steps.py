"""What is done to the values before scaling: learned from the fitted rows, replayed on any."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from pca_core import transforms
from pca_core.arrays import Floats, Ints, Mask
from pca_core.errors import InputError
from pca_core.scaling import column_summary
from pca_core.table import Table

from ..data.notices import Notice, counted, listed
from ..data.settings import ModelSettings
from ..data.wavelengths import wavelength, wavelengths


class LearnedStep(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    window: int | None = None
    replacements: tuple[float, ...] = msgspec.field(
        default=(), name="stand_ins"
    )  # for each column's zeros
    typical: tuple[float, ...] = ()  # a typical row, which makes up for another row's gaps


@dataclass(frozen=True)
class Step:
    label: str
    help: str
    phrase: str  # completes "The values were ..."
    run: Callable[[Floats, LearnedStep], Floats]
    windowed: bool = False
    replaces_zeros: bool = False
    refuses_negatives: bool = False
    needs_typical: bool = False
    row_fault: str = ""  # what is wrong with a row that the step cannot take


def _filter(label: str, help: str, phrase: str, derivative: int) -> Step:
    def run(values: Floats, learned: LearnedStep) -> Floats:
        return transforms.savitzky_golay(values, learned.window or 0, derivative)

    return Step(label, help, phrase, run, windowed=True)


STEPS: dict[str, Step] = {
    "sum": Step(
        "Divide rows by their sum",
        "Removes differences in total amount, such as dilution or sequencing depth.",
        "divided by their row's sum",
        lambda X, learned: transforms.divided_by_sum(X, np.array(learned.typical)),
        needs_typical=True,
        row_fault="has no positive sum to be divided by",
    ),
    "median": Step(
        "Divide rows by their median",
        "Removes differences in total amount without being led by a few large values.",
        "divided by their row's median",
        lambda X, learned: transforms.divided_by_median(X, np.array(learned.typical)),
        needs_typical=True,
        row_fault="has no positive median to be divided by",
    ),
    "log": Step(
        "Logarithm",
        "Evens out skewed amounts. A zero counts as half its column's smallest positive value.",
        "log-transformed (natural logarithm, zeros set to half the smallest positive value)",
        lambda X, learned: transforms.logarithm(X, np.array(learned.replacements)),
        replaces_zeros=True,
        refuses_negatives=True,
    ),
    "sqrt": Step(
        "Square root",
        "Evens out counts more gently than a logarithm, and takes zeros as they are.",
        "square-root-transformed",
        lambda X, _: np.sqrt(X),
        refuses_negatives=True,
    ),
    "clr": Step(
        "Centred log-ratio",
        "For parts of a whole, such as percentages, where only the ratios carry meaning.",
        "transformed to centred log-ratios (zeros set to half the smallest positive value)",
        lambda X, learned: transforms.centred_log_ratio(
            X, np.array(learned.replacements), np.array(learned.typical)
        ),
        replaces_zeros=True,
        refuses_negatives=True,
        needs_typical=True,
    ),
    "snv": Step(
        "Standard normal variate (SNV)",
        "Gives every spectrum mean 0 and deviation 1, which removes scatter effects.",
        "corrected by the standard normal variate",
        lambda X, learned: transforms.standard_normal_variate(X, np.array(learned.typical)),
        needs_typical=True,
        row_fault="is flat, so it has no deviation to be divided by",
    ),
    "smooth": _filter(
        "Smooth",
        "Reduces the noise along each spectrum (Savitzky-Golay).",
        "smoothed by a quadratic Savitzky-Golay filter",
        0,
    ),
    "derivative1": _filter(
        "First derivative",
        "Removes a constant baseline from each spectrum (Savitzky-Golay).",
        "differentiated once by a quadratic Savitzky-Golay filter",
        1,
    ),
    "derivative2": _filter(
        "Second derivative",
        "Removes a sloping baseline and sharpens peaks (Savitzky-Golay).",
        "differentiated twice by a quadratic Savitzky-Golay filter",
        2,
    ),
}


class Preparation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    inputs: tuple[str, ...]  # the columns needed from a file
    outputs: tuple[str, ...]  # those of them that remain, in their order
    steps: tuple[LearnedStep, ...] = ()

    def __post_init__(self) -> None:
        """A model file may have been edited, so its parts must be shown to fit together."""
        p = len(self.inputs)
        if self.outputs != self.inputs and not set(self.outputs) <= set(self.inputs):
            raise InputError("The preparation gives columns that are not among its inputs.")
        for learned in self.steps:
            step = _checked_step(learned.name, learned.window, p)
            sizes = len(learned.replacements), len(learned.typical)
            wanted = p * step.replaces_zeros, p * step.needs_typical
            if sizes != wanted or min(learned.replacements, default=1) <= 0:
                raise InputError(f"The saved step {learned.name!r} does not fit its {p} columns.")

    def apply(self, values: Floats) -> Floats:
        """Prepare rows whose columns are `inputs`; the result's columns are `outputs`.

        A row that a step cannot take, such as a negative under a logarithm, comes back all NaN.
        """
        for learned in self.steps:
            values, _ = _replay(learned, values, self.inputs, np.zeros(len(values), dtype=bool))
        return self._chosen(values)

    def _chosen(self, values: Floats) -> Floats:
        if self.outputs == self.inputs:
            return values
        place = {name: index for index, name in enumerate(self.inputs)}
        return values[:, [place[name] for name in self.outputs]]


def fit_preparation(
    values: Floats, names: Sequence[str], fitted: Mask, settings: ModelSettings
) -> tuple[Preparation, Floats, tuple[Notice, ...]]:
    """Learn from the `fitted` rows, and prepare all of them."""
    inputs, notices = tuple(names), []
    if settings.wavelength_from is not None or settings.wavelength_to is not None:
        within = _within_range(inputs, settings.wavelength_from, settings.wavelength_to)
        if len(within) < len(inputs):
            values, inputs = values[:, within], tuple(inputs[index] for index in within)
            notices.append(
                Notice(f"Kept {counted(len(inputs), 'wavelength')}, {inputs[0]} to {inputs[-1]}.")
            )

    rows = None if fitted.all() else np.flatnonzero(fitted)
    steps = []
    for name in settings.transform:
        steps.append(_learn(name, Table(values, rows, None), settings.window))
        values, remarks = _replay(steps[-1], values, inputs, fitted)
        notices += remarks
    if any(step.window for step in steps):
        notices += _spacing_notices(inputs)

    outputs = inputs
    if settings.most_variable is not None and settings.most_variable < len(inputs):
        deviations = np.nan_to_num(column_summary(Table(values, rows, None)).deviation)
        ranking = np.argsort(-deviations, kind="stable")[: settings.most_variable]
        outputs = tuple(inputs[index] for index in np.sort(ranking))
        notices.append(
            Notice(f"Kept the {len(outputs):,} most variable of {len(inputs):,} columns.")
        )
    preparation = Preparation(inputs, outputs, tuple(steps))
    return preparation, preparation._chosen(values), tuple(notices)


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
    return LearnedStep(
        name,
        window if step.windowed else None,
        tuple(transforms.zero_replacements(table).tolist()) if step.replaces_zeros else (),
        tuple(transforms.typical_row(table).tolist()) if step.needs_typical else (),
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
