"""Whether the samples are the rows or the columns, and which columns are samples if they are."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from pca_core.arrays import Floats
from pca_core.errors import InputError

from ...data.dataset import as_amounts
from ...data.notices import listed
from ...data.read_plan import Guess
from ...data.wavelengths import wavelength
from .. import vocabulary
from ..apply.transposing import annotation_rows
from ..dates import DATE, looks_like
from ..known_exports import matching
from ..table import RawTable
from .block import MOST, among_labels
from .exports import export_of
from .first_rows import in_order

_JUDGED = 200  # rows, columns or labels, evenly spaced
_FEWEST_FEATURES = 100
_MANY_FEATURES = 500  # more rows of like numbers than this are seldom samples


def plan_orientation(table: RawTable) -> RawTable:
    """`samples_in` is already set if a setting or a sample sheet settles it."""
    if table.plan.samples_in == "rows":
        return table
    label = _label_column(table)
    annotation = _annotation_columns(table, label)
    if table.plan.samples_in is None:
        aside = {it for it, at in annotation.items() if at not in table.plan.skip_columns}
        samples = [it for it in table.dataset.numeric if it != label and it not in aside]
        guess = (
            _evidence(table, label, samples)
            if min(len(samples), table.dataset.n_rows) > 1
            else None
        )
        if guess is None or guess.topic == "not transposed":
            return table.planned(*filter(None, [guess]), samples_in="rows")
        table = table.planned(guess)
    return table.planned(samples_in="columns", label_column=label, annotation_columns=annotation)


def _evidence(table: RawTable, label: str | None, samples: list[str]) -> Guess | None:
    """What a table says outright transposes it. So do two hints, with a question; one only asks."""
    dataset = table.dataset
    rows, columns = dataset.n_rows, len(samples)
    if export_of(table).transposed:
        return Guess("transposed", f"{table.plan.known_export} writes them so")
    if table.plan.known_export:
        return None
    named = _named_as_samples(samples) if table.named else ""
    if row := _grouping_row(table, bool(named)):
        return Guess("transposed", f"the row {row} puts the columns in groups")
    if label and label == _axis_beside_numbered_columns(table):
        return Guess("transposed", f"{label} runs in even steps, as wavelengths do", True)
    heads = [vocabulary.words(name) for name in dataset.numeric[:_JUDGED]]
    if rows > columns > 5 and all(any(map(it.fullmatch, heads)) for it in vocabulary.MASS_AND_TIME):
        return Guess("transposed", "each row has a mass and a retention time", True)
    places = [dataset.position[name] for name in samples[:: columns // _JUDGED + 1]]
    by_row, by_column, within = _spreads(dataset.numbers[:: rows // _JUDGED + 1][:, places])
    worded = table.named and not any(map(str.isdigit, "".join(samples)))
    if features := _labelled_as_features(table, label):
        # Properties of genes, each in a unit of its own, are no samples.
        unlike = by_column > max(by_row, 0.5) and not (named or dataset.numbers.min() < 0)
        # A few taxa or peptides, with words such as length and mass above them, may be samples.
        either = vocabulary.SAMPLE_OR_FEATURE.fullmatch(vocabulary.words(label or ""))
        doubtful = unlike or bool(either and worded and rows <= _MANY_FEATURES and by_row < 0.5)
        return Guess("not transposed" if doubtful else "transposed", features, doubtful)

    dated = label in dataset.text and looks_like(DATE, dataset.text[label or ""])
    if dated or (table.named and wavelength(samples[len(samples) // 2]) is not None and not named):
        return None
    labelled = label is not None and label in dataset.text
    if labelled and len(dataset.text[label or ""].categories) < rows / 10:
        label, labelled = None, False  # a few groups name no variables
    own_scales = "each row has a scale of its own, as variables do"
    scaled, far_apart = by_row > 1.5 * within, by_row > max(0.5, 4 * within)
    if far_apart and columns > 2 * rows and (named or not (table.named or dataset.text)):
        return Guess("transposed", own_scales)
    replicates = _named_as_replicates(samples) if table.named else ""
    many = rows > max(_MANY_FEATURES, 5 * columns) and len(dataset.text) < 3
    keyed = labelled or (label is not None and many and not _counts_up(dataset.numbers[:, 0]))
    # Length1 and Length2 of a few specimens pass for replicates, whose rows differ in size.
    enough = rows > (columns if named or far_apart else max(columns, _FEWEST_FEATURES))
    if (
        keyed
        and (named or replicates)
        and ((scaled and enough) or (named and many and by_row > by_column))
    ):
        return Guess("transposed", named or replicates, True)
    if labelled and scaled and many and columns > 3:
        return Guess("not transposed" if worded else "transposed", own_scales, True)
    if keyed and (named or (replicates and many and by_row > by_column)):
        return Guess("not transposed", named or replicates, True)
    axial = vocabulary.AXIS.fullmatch(vocabulary.words(dataset.columns[0]))
    if axial and label and not labelled and _is_axis(dataset.numbers[:, 0]):
        steps = "the first column runs in even steps, as the wavelengths of a spectrum do"
        return Guess("not transposed", steps, True)
    if far_apart and columns > 5 and (labelled or columns > rows):
        return Guess("not transposed", own_scales, True)
    return None


def _counts_up(values: Floats) -> bool:
    return bool((np.diff(values) == 1).mean() > MOST)


def _grouping_row(table: RawTable, named_as_samples: bool) -> str:
    dataset = table.dataset
    for label, cells in annotation_rows(table).values():
        levels = set(cells) - {""}
        units = sum(bool(vocabulary.UNIT.fullmatch(level)) for level in levels)
        # "Factors" is what the Metabolomics Workbench calls this row.
        classed = vocabulary.CLASS.fullmatch(vocabulary.words(label)) or label == "Factors"
        telling = classed or (named_as_samples and 2 * units < len(levels))
        grouped = 1 < len(levels) <= len(cells) / 2 and all(cells)
        if grouped and telling and dataset.columns[0] in dataset.text:
            return label or "under the names"
    return ""


def _labelled_as_features(table: RawTable, label: str | None) -> str:
    dataset = table.dataset
    if label is None:
        return ""
    headed = vocabulary.FEATURE.fullmatch(vocabulary.words(label))
    if label not in dataset.text:
        ordered = in_order(dataset.numbers[:, dataset.position[label]])
        many = dataset.n_rows > len(dataset.numeric)
        return f"the rows are labelled {label}" if headed and ordered and many else ""
    levels = dataset.text[label].categories
    if len(levels) <= MOST * dataset.n_rows:
        return ""
    if headed and (dataset.n_rows > 2):
        return f"the rows are labelled {label}"
    labels = list(levels[:: len(levels) // _JUDGED + 1])
    known = [it for it in labels if vocabulary.FEATURE_ID.fullmatch(it)]
    genes = [it for it in labels if vocabulary.GENE_FAMILY.fullmatch(it)]
    families = {it[:3].upper() for it in genes}
    if len(known) > MOST * len(labels) or len(families) > 3:
        return f"the rows have labels such as {(genes if len(families) > 3 else known)[0][:40]}"
    return ""


def _named_as_samples(names: Sequence[str]) -> str:
    judged = names[:: len(names) // _JUDGED + 1]
    matches = sum(bool(vocabulary.SAMPLE.fullmatch(vocabulary.words(name))) for name in judged)
    if len(judged) > 2 and matches > MOST * len(judged):
        return f"the columns have names such as {names[0]} and {names[-1]}"
    return ""


def _named_as_replicates(names: Sequence[str]) -> str:
    """Liver-1, Liver-2, Lung-1, Lung-2; but not V1, V2 or week 1, week 2, nor years."""
    if all(vocabulary.YEAR.fullmatch(name[-4:]) for name in names):
        return ""
    stems = Counter(re.sub(r"(\d+|[ ._-][a-fA-F])$", "", name) for name in names)
    repeated = {stem: count for stem, count in stems.items() if count > 1 and stem}
    if all(vocabulary.SERIES.fullmatch(vocabulary.words(stem)) for stem in repeated):
        return ""
    if sum(repeated.values()) > max(MOST * len(names), 3):
        return f"the columns are named as replicates are, such as {names[0]} and {names[-1]}"
    return ""


def _spreads(numbers: Floats) -> tuple[float, float, float]:
    """In powers of ten, how sizes differ from row to row, column to column, and along a row."""
    sizes = np.abs(numbers)
    if (numbers == 0).mean() > 0.5:
        # Sparse counts: taxa differ in how often they occur far more than samples in richness.
        by_row, by_column = ((numbers > 0).mean(axis=it).std() for it in (1, 0))
        return float(by_row), float(by_column), float(by_column)
    sizes = sizes[(sizes > 0).mean(axis=1) > 0.5]
    if len(sizes) < max(len(numbers) / 4, 2):
        return 0, 0, np.inf
    logs = np.ma.log10(np.ma.masked_invalid(sizes))
    by_row, by_column = logs.mean(axis=1).std(), logs.mean(axis=0).std()
    return float(by_row), float(by_column), float(np.median(logs.std(axis=1).filled(0)))


def _is_axis(values: Floats) -> bool:
    """Many even steps that neither count rows nor start from zero, as a clock would."""
    steps = np.diff(values[:1000])
    if len(values) < 50 or not in_order(values[:1000]):
        return False
    if np.abs(np.diff(steps)).max() > 0.05 * abs(steps[0]):  # those of a Raman shift change slowly
        return False
    counts = steps[0] == 1 and not (190 <= values[0] <= 1100 and values[0] % 10 == 0)
    return not counts and abs(values[0]) > 2 * abs(steps[0])


def _axis_beside_numbered_columns(table: RawTable) -> str | None:
    """Spectra that stand in columns headed 1, 2, 3 have their wavelengths on the left."""
    dataset = table.dataset
    heads = dataset.columns[2:_JUDGED]
    counted = [tuple(map(str, range(start, start + len(heads)))) for start in range(3)]
    if not table.named or len(heads) < 5 or heads not in counted:
        return None
    for name in dataset.columns[:2]:
        if name in dataset.text:
            values = as_amounts(dataset.text[name][:1000])
        else:
            values = dataset.numbers[:1000, dataset.position[name]]
        if not name.isdigit() and _is_axis(values[~np.isnan(values)]):
            return name
    return None


def _label_column(table: RawTable) -> str | None:
    """The column that would name the variables."""
    dataset = table.dataset
    corner = dataset.columns[0]
    if chosen := table.plan.label_column:
        if chosen not in dataset.columns:
            raise InputError(f"There is no column {chosen!r}; there are {listed(dataset.columns)}.")
        return chosen
    if declared := matching(export_of(table).labels, dataset.columns):
        return declared[0]
    if axis := _axis_beside_numbered_columns(table):
        return axis
    distinct = {name: len(column.categories) for name, column in dataset.text.items()}
    most = max(distinct.values(), default=0)
    full = [name for name, count in distinct.items() if count >= 0.9 * most]
    headed = [name for name in full if vocabulary.FEATURE.fullmatch(vocabulary.words(name))]
    if corner not in dataset.text and not (headed and most > MOST * dataset.n_rows):
        word, first = vocabulary.words(corner), dataset.numbers[:, 0]
        telling = vocabulary.FEATURE.fullmatch(word) or vocabulary.ID.fullmatch(word)
        if table.named and (telling or (dataset.n_rows > 9 and in_order(first))):
            return corner
        if not dataset.text and _is_axis(first):
            return corner
    return next(iter(headed or full), None)


def _annotation_columns(table: RawTable, label: str | None) -> dict[str, int]:
    """Numbers that describe the variables, such as a gene's length, or that sum up the samples."""
    dataset, plan, export = table.dataset, table.plan, export_of(table)
    names = [name for name in dataset.numeric if name != label]
    patterns = export.samples or vocabulary.QUANTITIES
    fewest = 2 if export.samples else max(3, len(names) / 6)
    declared = (found for it in patterns if len(found := matching(it, names)) >= fewest)
    aside = set(names) - set(next(declared, names)) | set(matching(export.annotation, names))
    if table.named:
        outer = names[:_JUDGED] + names[-_JUDGED:]
        details = {it for it in outer if vocabulary.FEATURE_DETAIL.fullmatch(vocabulary.words(it))}
        aside |= set(among_labels(dataset, np.ones(len(dataset.numeric), bool)))
        aside |= details | (
            {dataset.columns[0]} if vocabulary.names_ids(dataset.columns[0]) else set()
        )
    empty = np.isnan(dataset.numbers[:: dataset.n_rows // _JUDGED + 1]).all(axis=0)
    aside |= {
        it
        for it in np.array(dataset.numeric, object)[empty]
        if np.isnan(dataset.numbers[:, dataset.position[it]]).all()
    }
    if len(set(names) - aside) < 2:
        aside = set()
    return {
        name: number
        for name in names
        for number in [dataset.column_origins[name]]
        if number in plan.skip_columns or (name in aside and number not in plan.keep_columns)
    }
