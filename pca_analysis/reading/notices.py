"""A plan's departures from a plain reading, as notices that each carry their undo."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from ..data.dataset import Dataset
from ..data.notices import Fix, Notice, counted, listed
from ..data.read_plan import Guess, Notation, ReadPlan, Why
from . import vocabulary
from .table import UNNAMED, number_label, quoted

IN_BLOCKS = "class codes, to judge by the order of the rows"
_NOTATIONS: dict[Notation, str] = {
    "percent": "Percentages stand beside fractions in {}, so 80% is read as 0.8.",
    "magnitude": "K, M, B and T are read as thousand, million, billion and trillion in {}.",
    "flagged": "The letters after the numbers are taken as flags and dropped in {}.",
    "numbered": "Answers such as '5 = Always' are read as their number in {}.",
}


def plan_notices(plan: ReadPlan) -> list[Notice]:
    """The weightiest doubt is the one question. Any others are warnings."""
    guesses = [_of_guess(guess, plan) for guess in plan.guesses]
    notices = [*guesses, *_of_rows(plan), *_of_columns(plan)]
    questions = [it for it in notices if it.level == "question"]
    weighty = [
        it for it in questions if it.fixes[0].changes.keys() & {"samples_in", "long", "content"}
    ]
    others = [it for it in questions if it is not (weighty or questions)[0]]
    return [replace(it, level="warning") if it in others else it for it in notices]


def _of_guess(guess: Guess, plan: ReadPlan) -> Notice:
    evidence, other = guess.evidence, guess.other
    changes: dict[str, Any]
    warns = False
    match guess.topic:
        case "header":
            text = f"The row {evidence} is taken as the column names."
            label, changes = "Read it as a sample", {"header_row": 0}
        case "heading kept":
            text = f"The row {evidence} is taken as a sample without values, not as a heading."
            label, changes = "Start below it", {"+skip_rows": [int(it) for it in other]}
        case "decimal":
            text = f"Numbers such as {evidence}."
            label, changes = f"Read with a decimal {other[0]}", {"decimal": other[0]}
        case "second table":
            text = f"Another table starts at {evidence}, so everything from there on is left out."
            label, changes, warns = "Read on", {"+keep_rows": [int(other[0])]}, True
        case "matrix":
            text = f"The table is symmetric, so it is read as a {evidence}; there are no scores."
            label, changes = "Read the rows as samples", {"content": "samples"}
        case "not a matrix":
            text = (
                "The rows are taken as samples. They have the columns' names, but this is not a "
                f"covariance or correlation matrix: {evidence}."
            )
            label, changes, warns = "They are samples", {"content": "samples"}, True
        case "transposed":
            text = f"Each column of the file is taken as a sample, because {evidence}."
            label, changes = "Samples are in rows", {"samples_in": "rows"}
        case "not transposed":
            text = f"Each row is taken as a sample, but the samples may be the columns: {evidence}."
            label, changes = "Samples are in columns", {"samples_in": "columns"}
        case "pivoted":
            ids = listed(plan.long[:-2])
            text = f"The table is long, so it is pivoted to a row for each {ids}: {evidence}."
            label, changes = "Keep the rows as they are", {"content": "samples"}
        case "not pivoted":
            text = (
                f"Each row is taken as a sample, but this may be a long table, in which {evidence}."
            )
            label, changes = f"Pivot to a row for each {listed(other[:-2])}", {"long": list(other)}
        case "summary kept":
            text = f"The row {evidence}, so it is taken as a sample."
            label, changes, warns = "Leave it out", {"+skip_rows": [int(it) for it in other]}, True
        case "dash is zero":
            text = f"A lone dash is read as zero, in {evidence}, since no 0 is written there."
            label, changes = "A dash is a missing value", {"dash": "missing"}
        case "dash is missing":
            text = f"A lone dash counts as missing, in {evidence}, though no 0 is written there."
            label, changes = "A dash is zero", {"dash": "zero"}
        case "absent is zero":
            text = f"The counts list no zero, so the {evidence} that they leave out count as zero."
            label, changes = "They are missing", {"dash": "missing"}
        case "answers":
            order = max((plan.orders[name] for name in other), key=len)
            scale = ", ".join(f"{at} {level}" for at, level in enumerate(order, 1))
            text = f"Worded answers count as numbers in {listed(other, 3)}, as in: {scale}."
            label, changes = "Keep them as text", _typed(other, "text")
    fixes = (Fix(label, changes),)
    return Notice(text, "question" if guess.doubtful else "warning" if warns else "info", fixes)


def _typed(names: Collection[str], kind: str) -> dict[str, Any]:
    return {"+column_types": [[name, kind] for name in names]}


def _of_rows(plan: ReadPlan) -> Iterator[Notice]:
    by_reason: dict[Why, dict[int, str]] = defaultdict(dict)
    for it in (*plan.left_out, *plan.summaries):
        if not (it.why == "under the column names" and plan.samples_in == "columns"):
            by_reason[it.why][it.row] = quoted(it.text)
    for why, rows in by_reason.items():
        fix = Fix(f"Bring {'it' if len(rows) == 1 else 'them'} back", {"+keep_rows": list(rows)})
        if why == "above the table" and plan.header_row:
            fix = Fix(f"Take the names from row {max(rows)}", {"header_row": max(rows)})
        text = f"Left out {counted(len(rows), 'row')} {why}: {listed(list(rows.values()), 3)}."
        yield Notice(text, fixes=(fix,))
    if plan.skip_rows:
        rows_said = f"{'row' if len(plan.skip_rows) == 1 else 'rows'} {listed(plan.skip_rows)}"
        fix = Fix("Bring them back", {"skip_rows": []})
        yield Notice(f"Left out {rows_said} of the file, as you asked.", fixes=(fix,))


def _of_columns(plan: ReadPlan) -> Iterator[Notice]:
    for notation, text in _NOTATIONS.items():
        if names := [name for name, its in plan.notations.items() if its == notation]:
            fix = Fix("Read the cells as typed", _typed(names, "as-typed"))
            yield Notice(text.format(listed(names, 3)), fixes=(fix,))
    if aside := plan.annotation_columns:
        text = f"Left out {listed(list(aside))}: these columns are not taken as samples."
        undo = {"+keep_columns": list(aside.values()), "skip_columns": []}
        yield Notice(text, fixes=(Fix("Take them as samples", undo),))
    for code in plan.codes:
        text = (
            f"{number_label(code.value)} is taken to mean missing: it stands far from the other "
            f"values, in {counted(code.cells, 'cell')} of {listed(code.columns, 3)}."
        )
        others = [entry for it in plan.codes if it is not code for entry in it.settings]
        keep = {"guess_missing_codes": False} | ({"+missing_codes": others} if others else {})
        yield Notice(text, fixes=(Fix("Keep it as a value", keep),))


def role_notices(dataset: Dataset, overridden: Collection[str] = ()) -> tuple[Notice, ...]:
    """The plan's roles that could be otherwise, but for those that the user has settled."""
    return (
        *_of_numbers_set_aside(dataset, overridden),
        *_of_doubtful_variables(dataset, overridden),
    )


def _of_doubtful_variables(dataset: Dataset, overridden: Collection[str]) -> Iterator[Notice]:
    new = dict(dataset.plan.rename)

    def unsettled(in_file: Collection[str]) -> list[str]:
        names = (new.get(name, name).strip() for name in in_file)
        return [name for name in names if name in dataset.roles and name not in overridden]

    if names := unsettled(dataset.plan.possible_codes):
        text = f"Fitted, though a few small whole numbers may be class codes: {listed(names)}."
        fix = Fix(f"Group by {listed(names, 2)}", {"+roles": [[name, "group"] for name in names]})
        yield Notice(text, fixes=(fix,))
    if names := unsettled(dataset.plan.among_labels):
        text = f"Fitted, although they stand among the labels: {listed(names)}."
        fix = Fix("Keep them out", {"+roles": [[name, "supplementary"] for name in names]})
        yield Notice(text, fixes=(fix,))


def _of_numbers_set_aside(dataset: Dataset, overridden: Collection[str]) -> tuple[Notice, ...]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in dataset.reasons.items():
        obvious = dataset.roles[name] == "id" and vocabulary.names_ids(name)
        guessed = name.startswith(UNNAMED) and reason == "ids"
        if name not in overridden and (guessed or not obvious):
            by_reason.setdefault(reason, []).append(name)
    if not by_reason:
        return ()
    parts = "; ".join(f"{listed(names)} ({reason})" for reason, names in by_reason.items())
    fixes = tuple(
        Fix(
            f"Use {listed(names, 2)} as {'a variable' if len(names) == 1 else 'variables'}",
            {"+roles": [[name, "variable"] for name in names]},
        )
        for names in by_reason.values()
    )
    text = f"Kept out of the fit: {parts}."
    return (Notice(text, "warning" if IN_BLOCKS in by_reason else "info", fixes),)
