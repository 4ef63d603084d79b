"""The page's skeleton, and the one callback that turns the user's edits into the next state."""

from pathlib import Path
from typing import Any

import dash
from dash import ALL, ClientsideFunction, Input, Output, dcc, html, no_update
from dash.development.base_component import Component
from msgspec.structs import astuple, replace

from pca_analysis.data.limits import limits
from pca_analysis.data.settings import entry
from pca_core.errors import InputError

from .cards import EDITOR, digest, stamp, stamp_id
from .controls import as_attributes, button
from .edits import File, Restore, Retry, parse_edit
from .header import alert, header, question, selection_bar
from .links import link_to
from .server.jobs import job
from .server.uploads import discard_upload, open_upload
from .sidebar import sidebar
from .start import start_screen
from .state import State, parse_state, presentable_failures, scene_of, state_json, study_of
from .tabs import TABS, card, card_names, tab_bar

_REGIONS = ("alert", "start", "sidebar", "header", "tabs", "toolbar", "cards", "selection")


def index_html() -> str:
    """The document around the Dash layout, with the elements that Dash has no component for."""
    template = (Path(__file__).parent / "index.html").read_text(encoding="utf-8")
    return template.replace("MAX_UPLOAD_BYTES", str(limits().max_upload_bytes))


def layout() -> Component:
    brand = button("PCA Workbench", {"kind": "link", "query": ""}, "brand", title="Start again")
    return html.Div(
        [
            html.Aside(
                [
                    html.Div([brand, html.Div(id="sidebar")]),
                    html.Div(id="selection", role="status"),
                ],
                **as_attributes(aria_label="Settings"),
            ),
            html.Main(
                [
                    html.Div(id="alert", role="alert"),
                    html.Div(id="start"),
                    html.Div(id="header"),
                    html.Nav(id="tabs", **as_attributes(aria_label="Views")),
                    html.Div(id="toolbar", className="toolbar"),
                    html.Div(id="cards"),
                ],
                disable_n_clicks=True,
            ),
            dcc.Store("edits"),
            dcc.Store("state"),
        ],
        id="workbench",
        disable_n_clicks=True,
    )


def register(app: dash.Dash) -> None:
    stamps = stamp_id(ALL, ALL)
    app.callback(
        output={
            "state": Output("state", "data"),
            "stamps": Output(stamps, "data"),
            **{region: Output(region, "children") for region in _REGIONS},
        },
        inputs={
            "request": Input("edits", "data"),
            "stamp_ids": dash.State(stamps, "id"),
            "stamps": dash.State(stamps, "data"),
        },
        prevent_initial_call=True,
    )(_advance)
    app.clientside_callback(ClientsideFunction("pca", "stateArrived"), Input("state", "data"))


def _advance(
    request: dict[str, Any], stamp_ids: list[dict[str, str]], stamps: list[str]
) -> dict[str, Any]:
    """The browser sends every edit that it has not seen applied, so a quick second loses none."""
    before = parse_state(request["state"])
    with job(before.window):
        state, message = before, ""
        for document in request["edits"]:
            state, message = _edited(state, document)
        try:
            with presentable_failures():
                state, regions = _drawn(state, before, bool(message))
                if state.undecided:
                    regions["alert"] = question(state.undecided, state)
        except InputError as error:  # the earlier result is gone too, say because it expired
            message = message or str(error)
            lost = replace(state, refused=None) if state.files.has_data else state.lost
            state, regions = _drawn(State(refused=state.refused, lost=lost), before, True)
    _discard_refused(before, state)
    applied = int(request["edits"][-1]["number"])
    state = replace(state, window=before.window, applied=applied, link=link_to(state))
    fresh = [stamp(state, own["card"]) for own in stamp_ids]
    return (
        dict.fromkeys(_REGIONS, no_update)
        | {"alert": alert(message, state)}
        | regions
        | {
            "state": state_json(state),
            "stamps": [
                no_update if new == old or "cards" in regions else new
                for new, old in zip(fresh, stamps, strict=True)
            ],
        }
    )


def _edited(state: State, document: object) -> tuple[State, str]:
    """The state after one edit, or the same state and the reason why the edit was refused."""
    refused, lost, state = None, state.lost, replace(state, undecided=None)
    try:
        with presentable_failures():
            edit = parse_edit(document)
            wanted = edit.apply(state)
            if isinstance(edit, Retry) or (isinstance(edit, File) and edit.slot == "data"):
                refused, lost = wanted, None
            if isinstance(edit, Restore) and not state.files.has_data:
                lost = wanted
            entry(TABS, wanted.tab, "tab")
            if wanted.files.has_data:
                study_of(wanted).notices  # noqa: B018 - computed now, so that a failure refuses the edit
    except InputError as error:
        return replace(state, refused=refused, lost=lost), str(error)
    return replace(wanted, refused=None), ""


def _discard_refused(before: State, after: State) -> None:
    """A file that never gave a result stops using the quota once it cannot be retried."""
    if not (refused := before.refused) or not refused.files.data:
        return
    states = filter(None, (before, before.lost, after, after.refused, after.lost))
    if not any(refused.files.data in astuple(state.files) for state in states):
        discard_upload(refused.files.data)


def _drawn(state: State, before: State, refused: bool) -> tuple[State, dict[str, Any]]:
    """The regions of the page that differ between the two states."""
    if not state.files.has_data:
        model = open_upload(state.files.model).name if state.files.model else None
        regions: dict[str, Any] = {region: [] for region in _REGIONS if region != "alert"}
        return replace(state, mounted=""), regions | {"start": start_screen(model)}
    study = study_of(state)
    scene = scene_of(state)
    regions = {"selection": selection_bar(scene)}
    names = [EDITOR] if state.editing else card_names(study, state.tab)
    style = f"cards {state.tab}"
    mounted = digest(state.files, style, names)
    if mounted != before.mounted:
        grid = html.Div([card(state, name) for name in names], className=style)
        regions |= {"start": [], "tabs": tab_bar(state.tab), "cards": dash.remount(grid)}
    # After a refusal, the controls go back to the values that still hold.
    is_new = (state.settings, state.dismissed) != (before.settings, before.dismissed)
    if refused or mounted != before.mounted or is_new:
        regions |= {
            "sidebar": sidebar(study, state.files),
            "header": header(study, state),
            "toolbar": [] if state.editing else TABS[state.tab].toolbar(study),
        }
    return replace(state, mounted=mounted), regions
