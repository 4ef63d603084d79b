"""What the user can do, each as a record that the browser sends and that gives the next state."""

from typing import Any, Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from pca_analysis.data.notices import listed
from pca_analysis.data.packed_rows import packed_rows
from pca_analysis.data.settings import Role, entry
from pca_analysis.model.labels import rows_with_ids
from pca_analysis.preparation.ids import as_categories
from pca_analysis.preparation.made_columns import SELECTION, as_saved, made_name
from pca_analysis.study.renaming import column_renamed, level_renamed
from pca_analysis.study.revision import revise
from pca_analysis.study.view_state import OptionValue
from pca_analysis.views import VIEWS
from pca_analysis.views.finishing import OUTDATED_BY
from pca_analysis.views.lasso import rows_inside
from pca_analysis.views.scene import Scene
from pca_core.arrays import Ints
from pca_core.errors import InputError

from .cards import FILE
from .lines import cached_table, matching_lines
from .links import follow_link
from .opening import opened, opened_together, second_file_use
from .state import Files, State, inputs_of, scene_of, study_of

Mode = Literal["replace", "add", "remove"]
Slot = Literal["data", "metadata", "new_rows", "model"]


class _Edit(msgspec.Struct, frozen=True, tag_field="kind", tag=str.lower):
    number: int = 0


class Restore(_Edit, frozen=True, kw_only=True):
    """A reload, Back, Undo, Try again, or the server coming back."""

    state: State

    def apply(self, state: State) -> State:
        return replace(self.state.lost or self.state, undecided=None)


class Link(_Edit, frozen=True, kw_only=True):
    query: str

    def apply(self, state: State) -> State:
        return follow_link(self.query)


class OpenTab(_Edit, tag="tab", frozen=True, kw_only=True):
    tab: str

    def apply(self, state: State) -> State:
        return replace(_out_of_the_editor(state), tab=self.tab)


class Dismiss(_Edit, frozen=True, kw_only=True):
    notices: tuple[str, ...]

    def apply(self, state: State) -> State:
        return replace(state, dismissed=self.notices)


class EditFigure(_Edit, tag="edit", frozen=True, kw_only=True):
    """Opens the figure editor on a card's plot or on a chosen one, or with neither, closes it."""

    card: str = ""
    changes: dict[Literal["plot"], str] = {}

    def apply(self, state: State) -> State:
        if name := self.changes.get("plot", self.card):
            entry(VIEWS, name, "plot")
        return replace(state, editing=name) if name else _out_of_the_editor(state)


class File(_Edit, frozen=True, kw_only=True):
    """A file was uploaded, or with no token, taken away."""

    slot: Slot
    token: str | None
    second: str | None = None  # a smaller file that was dropped along with it
    alone: bool = False  # whether to open it even if it could be a sample sheet, or rows to score

    def apply(self, state: State) -> State:
        if self.slot == "data" and self.token:
            if self.second:
                return opened_together(self.token, self.second)
            if self.alone:
                return opened(self.token, State())
            if (use := second_file_use(self.token, state)) == "ask":
                return replace(state, undecided=self.token)
            if use == "join":
                return File(slot="metadata", token=self.token).apply(state)
            return opened(self.token, state)
        if self.slot == "model":
            return State(Files(data=state.files.data))
        if self.slot == "new_rows" and state.files.model:
            return State(Files(data=self.token, model=state.files.model), tab="outliers")
        files = replace(state.files, **{self.slot: self.token})
        if self.slot == "new_rows":
            return replace(state, files=files, selection="", tab="outliers")
        return _revised(replace(state, files=files), state, {})


class Set(_Edit, frozen=True, kw_only=True):
    changes: dict[str, Any]

    def apply(self, state: State) -> State:
        return _revised(state, state, self.changes)


class Retry(_Edit, frozen=True, kw_only=True):
    """Read the refused file with other settings."""

    changes: dict[str, Any]

    def apply(self, state: State) -> State:
        refused = state.refused or state
        return replace(refused, settings=refused.settings.changed(self.changes))


class SetOptions(_Edit, tag="option", frozen=True, kw_only=True):
    card: str
    changes: dict[str, OptionValue]

    def apply(self, state: State) -> State:
        outdated = {it for key in self.changes for it in OUTDATED_BY.get(key, ())}
        own = _without(state, outdated).options.get(self.card, {}) | self.changes
        return replace(state, options=state.options | {self.card: own})


class Rename(_Edit, frozen=True, kw_only=True):
    card: int  # the column's place
    changes: dict[Literal["name"], str | None]

    def apply(self, state: State) -> State:
        fit = study_of(state).analysis.fit
        old, new = fit.dataset.columns[self.card], self.changes["name"] or ""
        if fit.saved and old in fit.recipe.inputs:
            raise InputError(f"The model knows {old!r} by that name, so it must keep it.")
        renamed = _revised(state, state, column_renamed(state.settings, fit.dataset, old, new))
        if state.options.get(FILE, {}).get("picked") != f"name {old}":
            return renamed
        name = study_of(renamed).analysis.fit.dataset.columns[self.card]
        return SetOptions(card=FILE, changes={"picked": f"name {name}"}).apply(renamed)


class Relabel(_Edit, frozen=True, kw_only=True):
    card: int  # the column's place
    changes: dict[int, str | None]  # a level's new name, by its place

    def apply(self, state: State) -> State:
        fit, ((place, new),) = study_of(state).analysis.fit, self.changes.items()
        column = fit.dataset.columns[self.card]
        old = as_categories(fit.dataset, column).categories[place]
        return _revised(
            state, state, level_renamed(state.settings, fit.dataset, column, old, new or "")
        )


class NameComponent(_Edit, tag="name", frozen=True, kw_only=True):
    changes: dict[str, str | None]  # by the component's code

    def apply(self, state: State) -> State:
        names = dict(state.settings.result.component_names) | self.changes
        return _revised(state, state, {"component_names": [it for it in names.items() if it[1]]})


class StyleGroup(_Edit, tag="style", frozen=True, kw_only=True):
    card: str  # the group's key, in hexadecimal
    changes: dict[Literal["group_colours", "group_shapes", "group_names"], str | None]

    def apply(self, state: State) -> State:
        key, ((field, value),) = bytes.fromhex(self.card).decode(), self.changes.items()
        others = [pair for pair in state.settings.value(field) if pair[0] != key]
        return _revised(state, state, {field: others + [(key, value)] * bool(value)})


class Lasso(_Edit, frozen=True, kw_only=True):
    card: str
    corners: dict[str, list[float]]  # by plotly axis
    mode: Mode = "replace"

    def apply(self, state: State) -> State:
        drawing = entry(VIEWS, self.card, "view").draw(scene_of(state, self.card))
        return _selecting(state, rows_inside(drawing, self.corners), self.mode)


class Select(_Edit, frozen=True, kw_only=True):
    rows: list[int]
    mode: Mode = "replace"

    def apply(self, state: State) -> State:
        return _selecting(state, np.array(self.rows, np.intp), self.mode)


class SelectByIds(_Edit, tag="ids", frozen=True, kw_only=True):
    changes: dict[Literal["list"], str | None]

    def apply(self, state: State) -> State:
        rows, unknown = rows_with_ids(study_of(state).analysis.fit, self.changes["list"] or "")
        if unknown:
            raise InputError(f"No row has the id {listed(unknown)}, so nothing was selected.")
        return _selecting(state, rows)


class SaveSelection(_Edit, tag="save", frozen=True, kw_only=True):
    def apply(self, state: State) -> State:
        scene, saved = scene_of(state), state.settings.made.saved_rows
        dataset, name = scene.fit.dataset, f"Group {len(saved) + 1}"
        changes = {
            "+saved_rows": [(name, as_saved(dataset, scene.selection))],
            "colour_by": made_name(dataset, SELECTION),
        }
        return replace(_revised(state, state, changes), selection="")


class Exclude(_Edit, frozen=True, kw_only=True):
    def apply(self, state: State) -> State:
        scene = scene_of(state)
        rows = scene.selection[~scene.fit.rows.is_new[scene.selection]]
        return replace(_revised(state, state, {"+exclude": (rows + 1).tolist()}), selection="")


class Roles(_Edit, frozen=True, kw_only=True):
    """For the ticked lines of the grid of columns, or else for all that its search finds."""

    role: Role | Literal["only"]
    ticked: list[int] = []
    search: str = ""

    def apply(self, state: State) -> State:
        analysis = study_of(state).analysis
        table = cached_table(analysis, "columns")
        lines = [line for line in self.ticked if 0 <= line < len(table)]
        if not lines and not self.search.strip():
            raise InputError("First tick some columns, or search for them, then choose their role.")
        names = table.index[lines or matching_lines(analysis, "columns", self.search)].tolist()
        changed = set(names)
        others = [pair for pair in state.settings.model.roles if pair[0] not in changed]
        if self.role == "only":
            others = [pair for pair in others if pair[1] != "variable"]
            return _revised(state, state, {"variables": names, "roles": others})
        return _revised(state, state, {"roles": others + [(name, self.role) for name in names]})


Edit = (
    Restore
    | Link
    | OpenTab
    | File
    | Set
    | Retry
    | SetOptions
    | Rename
    | Relabel
    | NameComponent
    | StyleGroup
    | EditFigure
    | Dismiss
    | SelectByIds
    | SaveSelection
    | Lasso
    | Select
    | Exclude
    | Roles
)


def parse_edit(document: object) -> Edit:
    try:
        edit: Edit = msgspec.convert(document, Edit, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"The page sent a bad change: {error}.") from None
    return edit


def _revised(state: State, before: State, changes: dict[str, Any]) -> State:
    previous = study_of(before)
    study = revise(previous, inputs_of(state.files), changes)
    same_rows = study.analysis.fit.dataset.n_rows == previous.analysis.fit.dataset.n_rows
    same_rows &= study.settings.read.sheet == previous.settings.read.sheet
    if Scene(study.analysis).revision() != Scene(previous.analysis).revision():
        state = _without(state, {it for keys in OUTDATED_BY.values() for it in keys})
    return replace(state, settings=study.settings, selection=state.selection if same_rows else "")


def _out_of_the_editor(state: State) -> State:
    """The zoom and the other panels were for that one figure."""
    return replace(_without(state, {"zoom", "with"}), editing="")


def _without(state: State, keys: set[str]) -> State:
    options = {
        card: {key: it for key, it in own.items() if key not in keys}
        for card, own in state.options.items()
    }
    return replace(state, options=options)


def _selecting(state: State, rows: Ints, mode: Mode = "replace") -> State:
    scene = scene_of(state)
    n_rows = len(scene.fit.rows)
    if mode != "replace":
        rows = (np.union1d if mode == "add" else np.setdiff1d)(scene.selection, rows)
    return replace(state, selection=packed_rows(rows[(rows >= 0) & (rows < n_rows)]))
