"""Kinds of data. Each is a preset of ordinary settings, with the signs that a table is of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import structs

from ..data.dataset import Dataset
from ..data.memo import derived
from ..data.notices import Fix, Notice, listed
from ..data.roles import Roles, is_mostly_categories, numeric_variables, own_categories
from ..data.settings import NO_STEPS, PRESET_FIELDS, ModelSettings, entry
from ..reading.known_exports import KNOWN_EXPORTS
from . import signs
from .signs import Evidence, Glimpse

MEASUREMENTS = "measurements"
AS_MEASUREMENTS = Fix("Treat as plain measurements", {"kind": MEASUREMENTS})
_PLAIN = {"scaling": "standardize", "least_count": 0, "most_variable": 0}


@dataclass(frozen=True)
class DataKind:
    label: str
    help: str
    noun: str  # completes "Treated as ..."
    preset: Mapping[str, Any] = field(default_factory=dict)
    evidence: Callable[[Glimpse], Evidence] = lambda glimpse: Evidence.NONE
    has_depth: bool = False  # whether a row's total says more of the method than of the sample
    suits_rotation: bool = False


# Where a table shows the signs of several kinds, the first one wins.
KINDS = {
    MEASUREMENTS: DataKind(
        "Measurements",
        "Any units; each variable is standardised.",
        "measurements",
        suits_rotation=True,
    ),
    "spectra": DataKind(
        "Spectra",
        "Centred. SNV, MSC and derivatives are under Prepare the data.",
        "spectra",
        {"scaling": "center"},
        signs.of_spectra,
    ),
    "composition": DataKind(
        "Parts of a whole",
        "Percentages and the like, as centred log-ratios.",
        "parts of a whole",
        {"scaling": "center", "transform": ("clr",)},
        signs.of_composition,
        has_depth=True,
    ),
    "intensities": DataKind(
        "Intensities",
        "Proteomics and metabolomics: normalised and logged, with zero as not detected.",
        "intensities",
        {"scaling": "center", "transform": ("undetected", "median", "log")},
        signs.of_intensities,
        has_depth=True,
    ),
    "counts": DataKind(
        "Sequencing counts",
        "RNA-seq and the like: corrected for depth and logged; the 500 most variable.",
        "sequencing counts",
        {
            "scaling": "center",
            "least_count": 10,
            "transform": ("size-factors", "count-log"),
            "most_variable": 500,
        },
        signs.of_counts,
        has_depth=True,
    ),
    "species": DataKind(
        "Species abundances",
        "Communities with many zeros, Hellinger-transformed.",
        "species abundances",
        {"scaling": "center", "transform": ("hellinger",)},
        signs.of_species,
        has_depth=True,
    ),
    "questionnaire": DataKind(
        "Questionnaire",
        "Standardised, with the reliability of each scale on the Variables tab.",
        "answers to a questionnaire",
        evidence=signs.of_questionnaire,
        suits_rotation=True,
    ),
}


def settled(settings: ModelSettings, dataset: Dataset, names: Sequence[str]) -> ModelSettings:
    """The settings with a kind, and with that kind's preset wherever they are left open.

    Whoever chooses a scaling or a step has a recipe of their own, so no kind is guessed for them.
    """
    kind = settings.kind
    if kind == "auto":
        is_open = settings.scaling == "auto" and not settings.transform
        likely, evidence = likely_kind(dataset, tuple(names))
        kind = likely if is_open and evidence is Evidence.STRONG else MEASUREMENTS
    preset = _PLAIN | dict(entry(KINDS, kind, "kind").preset)
    chosen = {it: preset[it] for it in preset if getattr(settings, it) == PRESET_FIELDS[it]}
    settings = structs.replace(settings, kind=kind, **chosen)
    return structs.replace(
        settings, transform=tuple(it for it in settings.transform if it != NO_STEPS)
    )


@derived
def likely_kind(dataset: Dataset, names: tuple[str, ...]) -> tuple[str, Evidence]:
    """Of the columns of numbers that are to be fitted."""
    if dataset.is_matrix or dataset.image_size or not names:
        return MEASUREMENTS, Evidence.NONE
    glimpse = Glimpse.of(dataset, names)
    export = KNOWN_EXPORTS.get(dataset.plan.known_export or "")
    if export and export.kind and glimpse.is_unlogged:
        return export.kind, Evidence.STRONG
    return max(
        ((name, kind.evidence(glimpse)) for name, kind in KINDS.items()), key=lambda it: it[1]
    )


def kind_notices(chosen: ModelSettings, kind: str, dataset: Dataset, roles: Roles) -> list[Notice]:
    """What was guessed, with the way back, or else what could have been."""
    if chosen.kind not in ("auto", "questionnaire"):
        return []
    if chosen.kind == "auto" and kind != MEASUREMENTS:
        return [
            Notice(
                f"Treated as {KINDS[kind].noun}, which the numbers look like.",
                fixes=(AS_MEASUREMENTS,),
            )
        ]
    numeric = tuple(numeric_variables(dataset, roles))
    open_groups = [it for it in own_categories(dataset) if it not in dict(chosen.roles)]
    if open_groups and not chosen.variables and is_mostly_categories(dataset, times=1):
        if is_mostly_categories(dataset):
            text = f"Most columns are categories, so they are fitted: {listed(open_groups)}."
            return [Notice(text, fixes=(AS_MEASUREMENTS,) if numeric else ())]
        fix = Fix("Fit them too", {"+roles": [[name, "variable"] for name in open_groups]})
        return [Notice(f"Only the numbers are fitted, not {listed(open_groups)}.", fixes=(fix,))]
    likely, evidence = likely_kind(dataset, numeric)
    if not evidence or chosen.transform or chosen.kind != "auto":
        return []
    return [Notice(f"The numbers look like {KINDS[likely].noun}.", fixes=(treating_as(likely),))]


def treating_as(kind: str) -> Fix:
    return Fix(f"Treat as {KINDS[kind].noun}", {"kind": kind})
