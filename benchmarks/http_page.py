"""A visitor without a browser, who makes the requests that the page would."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

from components.cards import stamp_id
from pca_analysis.views import VIEWS
from tests.clients import Visitor

CARDS = [name for name, view in VIEWS.items() if view.topic == "overview"]


class Refused(Exception):
    """The server answered, but with an error where a result should be."""


class HttpPage:
    def __init__(self, url: str, window: str) -> None:
        self._visitor = Visitor(url)
        self._visitor.get("").raise_for_status()
        outputs = [own["output"] for own in self._visitor.get("_dash-dependencies").json()]
        self._edit_output = next(output for output in outputs if "..state.data.." in output)
        self._card_output = next(output for output in outputs if '"graph"}.figure..' in output)
        self._state: dict[str, Any] = {"window": window}
        self._stamps = dict.fromkeys(CARDS, "")

    def open(self, content: bytes | IO[bytes]) -> list[float]:
        reply = self._visitor.upload(content)
        reply.raise_for_status()
        return self.edit({"kind": "file", "slot": "data", "token": reply.json()["token"]})

    def edit(self, edit: dict[str, Any]) -> list[float]:
        """Send the edit, then ask for the five cards at once. Gives the scree plot's values."""
        numbered = edit | {"number": self._state.get("applied", 0) + 1}
        ids = [stamp_id("figure", card) for card in CARDS]
        reply = self._callback(
            self._edit_output,
            _value("edits", "data", {"state": self._state, "edits": [numbered]}),
            [
                [_value(own, "id", own) for own in ids],
                [_value(own, "data", self._stamps[own["card"]]) for own in ids],
            ],
        )
        if alert := reply["alert"]["children"]:
            raise Refused(json.dumps(alert))
        self._state = reply["state"]["data"]
        self._stamps |= {own["card"]: reply[_key(own)]["data"] for own in ids if _key(own) in reply}
        with ThreadPoolExecutor(len(CARDS)) as pool:
            figures = dict(zip(CARDS, pool.map(self._figure, CARDS), strict=True))
        hovers = json.dumps(figures["scree"]["data"])
        return [float(value) for value in re.findall(r"Eigenvalue ([\d.e+-]+)", hovers)]

    def _figure(self, card: str) -> Any:
        graph = {"part": "graph", "card": card}
        reply = self._callback(
            self._card_output.replace('["MATCH"]', f'"{card}"'),
            _value(stamp_id("figure", card), "data", self._stamps[card]),
            [
                _value(graph, "id", graph),
                _value("state", "data", self._state),
                _value({"part": "drawn", "card": card}, "data", None),
            ],
            self._card_output,
        )
        if refusal := reply[_key({"part": "refusal", "card": card})]["children"]:
            raise Refused(refusal)
        return reply[_key(graph)]["figure"]

    def _callback(self, outputs: str, changed: Any, state: list[Any], name: str = "") -> Any:
        """Dash names a callback by its outputs, as `..id.property...id.property..`."""
        request = {
            "output": name or outputs,
            "outputs": [_target(output) for output in outputs.strip(".").split("...")],
            "inputs": [changed],
            "state": state,
            "changedPropIds": [f"{_key(changed['id'])}.{changed['property']}"],
        }
        reply = self._visitor.post("_dash-update-component", json=request)
        reply.raise_for_status()
        return reply.json()["response"]


def _target(output: str) -> Any:
    name, prop = output.rsplit(".", 1)
    if '["ALL"]' in name:
        return [{"id": stamp_id("figure", card), "property": prop} for card in CARDS]
    return {"id": json.loads(name) if name.startswith("{") else name, "property": prop}


def _value(component: object, prop: str, value: object) -> dict[str, object]:
    return {"id": component, "property": prop, "value": value}


def _key(component: object) -> str:
    if isinstance(component, str):
        return component
    return json.dumps(component, sort_keys=True, separators=(",", ":"))
