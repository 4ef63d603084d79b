"""The steps that can be applied to the values before scaling."""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec
import numpy as np

from pca_core import censored, transforms
from pca_core.arrays import Floats
from pca_core.table import Table

# The counts' own noise outweighs the biology below about this many, so the log is damped there.
_PRIOR_COUNT = 8


class LearnedStep(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    window: int | None = None
    # For each column's zeros.
    replacements: tuple[float, ...] = msgspec.field(default=(), name="stand_ins")
    typical: tuple[
        float, ...
    ] = ()  # a typical row, to compare another with or make up for its gaps
    tails: tuple[tuple[float, float, float], ...] = ()  # see `censored.undetected_tails`


@dataclass(frozen=True)
class Step:
    label: str
    help: str
    adjective: str  # for the headline
    phrase: str  # completes "The values were ..."
    run: Callable[[Floats, LearnedStep], Floats]
    windowed: bool = False
    replaces_zeros: bool = False
    refuses_negatives: bool = False
    typical: Callable[[Table], Floats] | None = None  # learns the row that `run` needs
    tails: bool = False
    row_fault: str = ""  # what is wrong with a row that the step cannot take


def _filter(label: str, help: str, adjective: str, phrase: str, derivative: int) -> Step:
    def run(values: Floats, learned: LearnedStep) -> Floats:
        return transforms.savitzky_golay(values, learned.window or 0, derivative)

    return Step(label, help, adjective, phrase, run, windowed=True)


def _shifted_log(help: str, shift: int) -> Step:
    formula = f"log2(x + {shift})"
    return Step(
        formula,
        help,
        "logged",
        f"transformed as {formula}",
        lambda X, _: np.log2(X + shift),
        refuses_negatives=True,
    )


STEPS: dict[str, Step] = {
    "sum": Step(
        "Divide rows by their sum",
        "Removes differences in total amount, such as dilution or sequencing depth.",
        "sum-normalised",
        "divided by their row's sum",
        lambda X, learned: transforms.divided_by_sum(X, np.array(learned.typical)),
        typical=transforms.typical_row,
        row_fault="has no positive sum to be divided by",
    ),
    "median": Step(
        "Divide rows by their median",
        "Removes differences in total amount without being led by a few large values.",
        "median-normalised",
        "divided by their row's median",
        lambda X, learned: transforms.divided_by_median(X, np.array(learned.typical)),
        typical=transforms.typical_row,
        row_fault="has no positive median to be divided by",
    ),
    "size-factors": Step(
        "Divide rows by a size factor",
        "Removes differences in depth or dilution, and a few large features cannot bend it.",
        "normalised by size factors",
        "divided by their row's size factor (the median ratio to the variables' geometric means)",
        lambda X, learned: X / transforms.size_factors(X, np.array(learned.typical))[:, None],
        refuses_negatives=True,
        typical=transforms.reference_row,
        row_fault="has none of the commonest features, so it has no size factor",
    ),
    "undetected": Step(
        "Zero is not detected",
        "Replaces a zero with the value expected below its column's smallest detected one.",
        "zeros estimated",
        "completed by replacing each zero with its expected logarithm below the variable's "
        "smallest detected value, allowing for the row's overall level",
        lambda X, learned: censored.with_undetected_estimated(
            X, np.array(learned.typical), np.array(learned.tails)
        ),
        refuses_negatives=True,
        typical=transforms.reference_row,
        tails=True,
        row_fault="has none of the commonest features",
    ),
    "log": Step(
        "Logarithm",
        "Evens out skewed amounts. A zero counts as half its column's smallest positive value.",
        "logged",
        "transformed to natural logarithms",
        lambda X, learned: transforms.logarithm(X, np.array(learned.replacements)),
        replaces_zeros=True,
        refuses_negatives=True,
    ),
    "log2": _shifted_log("Evens out skewed counts, and leaves a zero at zero.", 1),
    "count-log": _shifted_log(
        "Evens out sequencing counts without inflating the noise of the low ones.", _PRIOR_COUNT
    ),
    "sqrt": Step(
        "Square root",
        "Evens out counts more gently than a logarithm, and takes zeros as they are.",
        "square-rooted",
        "square-root-transformed",
        lambda X, _: np.sqrt(X),
        refuses_negatives=True,
    ),
    "hellinger": Step(
        "Hellinger",
        "The root of each share of the row's total; shared absences do not make rows alike.",
        "Hellinger-transformed",
        "Hellinger-transformed (the square root of their share of the row's sum)",
        lambda X, learned: np.sqrt(transforms.divided_by_sum(X, np.array(learned.typical))),
        refuses_negatives=True,
        typical=transforms.typical_row,
        row_fault="has no positive sum to be divided by",
    ),
    "clr": Step(
        "Centred log-ratio",
        "For parts of a whole, such as percentages, where only the ratios carry meaning.",
        "as centred log-ratios",
        "transformed to centred log-ratios",
        lambda X, learned: transforms.centred_log_ratio(
            X, np.array(learned.replacements), np.array(learned.typical)
        ),
        replaces_zeros=True,
        refuses_negatives=True,
        typical=transforms.typical_row,
    ),
    "snv": Step(
        "Standard normal variate (SNV)",
        "Gives every spectrum mean 0 and deviation 1, which removes scatter effects.",
        "SNV-corrected",
        "corrected by the standard normal variate",
        lambda X, learned: transforms.standard_normal_variate(X, np.array(learned.typical)),
        typical=transforms.typical_row,
        row_fault="is flat, so it has no deviation to be divided by",
    ),
    "msc": Step(
        "Scatter correction (MSC)",
        "Gives every spectrum the offset and slope of the mean spectrum.",
        "MSC-corrected",
        "corrected for multiplicative scatter (MSC) against the mean spectrum",
        lambda X, learned: transforms.scatter_corrected(X, np.array(learned.typical)),
        typical=transforms.typical_row,
        row_fault="does not rise and fall with the mean spectrum",
    ),
    "smooth": _filter(
        "Smooth",
        "Reduces the noise along each spectrum (Savitzky-Golay).",
        "smoothed",
        "smoothed by a quadratic Savitzky-Golay filter",
        0,
    ),
    "derivative1": _filter(
        "First derivative",
        "Removes a constant baseline from each spectrum (Savitzky-Golay).",
        "first derivative",
        "differentiated once by a quadratic Savitzky-Golay filter",
        1,
    ),
    "derivative2": _filter(
        "Second derivative",
        "Removes a sloping baseline and sharpens peaks (Savitzky-Golay).",
        "second derivative",
        "differentiated twice by a quadratic Savitzky-Golay filter",
        2,
    ),
}
