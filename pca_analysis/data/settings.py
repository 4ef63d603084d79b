"""Everything that a user can choose, as one JSON document in a part for each stage.

A field's description is its help in the page and on the command line. `None` means "decide for me".
"""

import re
import reprlib
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta

from pca_core.errors import InputError

from .read_settings import ReadSettings

Entry = TypeVar("Entry")
Role = Literal["variable", "supplementary", "group", "id", "weight", "ignored"]
Shape = Literal[
    "circle", "square", "diamond", "cross", "x", "circle-open", "square-open", "diamond-open"
]
Count = Annotated[int, Meta(ge=1, le=1_000_000_000)]

_PLAIN_WORDS = {
    r", got .*": "",
    r"`int[^`]*`": "a whole number",
    r"`float[^`]*`": "a number",
    r"`array`": "a list",
    r"`bool`": "true or false",
    r"^Expected": "it must be",
    r"^Invalid enum value .*": "it is not one of the choices",
}


class _Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class MadeColumns(_Part, frozen=True):
    """Dataset -> Dataset, with columns of groups that the file does not have."""

    cross: Annotated[
        tuple[tuple[str, str], ...],
        Meta(description="A column of every pair of two columns' groups, as FIRST=SECOND."),
    ] = ()
    saved_rows: Annotated[
        tuple[tuple[str, str], ...],
        Meta(description="A group of the column Selection, as the page saves it."),
    ] = ()


class ModelSettings(_Part, frozen=True):
    """Dataset -> Fit."""

    kind: Annotated[
        str, Meta(description="What the numbers are, which sets the preparation and the scaling.")
    ] = "auto"
    method: Annotated[str, Meta(description="How the components are computed.")] = "auto"
    scaling: Annotated[str, Meta(description="How the variables are made comparable.")] = "auto"
    variables: Annotated[
        tuple[str, ...], Meta(description="Fit only these columns; A..B stands for a run of them.")
    ] = ()
    roles: Annotated[
        tuple[tuple[str, Role], ...], Meta(description="A column's role, as COLUMN=ROLE.")
    ] = ()
    column_weights: Annotated[
        tuple[tuple[str, Annotated[float, Meta(gt=0)]], ...],
        Meta(description="Multiplies a variable's variance after scaling, as COLUMN=WEIGHT."),
    ] = ()
    keep: Annotated[
        tuple[tuple[str, str], ...],
        Meta(description="Fit only the rows of these groups, as COLUMN=VALUE."),
    ] = ()
    where: Annotated[
        tuple[Annotated[str, Meta(max_length=500)], ...],
        Meta(description="Fit only the rows that meet these conditions, such as 'age>=18'."),
    ] = ()
    exclude: Annotated[
        tuple[Count, ...],
        Meta(description="Rows to leave out of the fit, counted from 1; 40..60 stands for a run."),
    ] = ()
    missing: Annotated[
        Literal["auto", "drop", "mean", "iterative"],
        Meta(description="What to do about empty cells."),
    ] = "auto"
    impute_components: Annotated[
        Count | None, Meta(description="The number of components that iterative filling uses.")
    ] = None
    below_limit: Annotated[
        Literal["estimate", "missing", "half-limit", "half-minimum"],
        Meta(description="What stands in for a value below a detection limit."),
    ] = "estimate"
    least_count: Annotated[
        Annotated[int, Meta(ge=0)] | None,
        Meta(description="Leave out features that rarely reach this count; 0 keeps them all."),
    ] = None
    transform: Annotated[
        tuple[str, ...],
        Meta(
            max_length=10, description="Steps applied before scaling, in the order given, or none."
        ),
    ] = ()
    window: Annotated[
        int, Meta(ge=3, le=1001, description="Points in the Savitzky-Golay window; an odd number.")
    ] = 11
    wavelength_from: Annotated[float | None, Meta(description="The first wavelength to use.")] = (
        None
    )
    wavelength_to: Annotated[float | None, Meta(description="The last wavelength to use.")] = None
    center_within: Annotated[
        str | None,
        Meta(description="Take out the differences between this column's groups, such as batches."),
    ] = None
    most_variable: Annotated[
        Annotated[int, Meta(ge=0)] | None,
        Meta(description="Keep only this many columns, those that vary most; 0 keeps them all."),
    ] = None
    leading: Annotated[
        Count, Meta(description="Components computed when a table is too large for all of them.")
    ] = 20


# The settings that a kind fills in where they are left open, with the values that leave them so.
PRESET_FIELDS: Mapping[str, Any] = {
    field: getattr(ModelSettings(), field)
    for field in ("scaling", "least_count", "transform", "most_variable")
}
NO_STEPS = "none"


class ResultSettings(_Part, frozen=True):
    """Fit -> Analysis. Changing these never refits."""

    components: Annotated[Count | None, Meta(description="How many components to keep.")] = None
    variance: Annotated[
        Annotated[float, Meta(gt=0, le=100)] | None,
        Meta(description="Keep the fewest components that hold this percentage of the variance."),
    ] = None
    rotation: Annotated[
        str,
        Meta(description="Rotates the kept components so that each has few strong variables."),
    ] = "none"
    flip: Annotated[
        tuple[Count, ...], Meta(description="Components whose sign is reversed, counted from 1.")
    ] = ()
    component_names: Annotated[
        tuple[tuple[str, Annotated[str, Meta(max_length=60)]], ...],
        Meta(description="A name for a component, as RC1=NAME."),
    ] = ()
    label_by: Annotated[
        str | None,
        Meta(description="The annotation that labels the variables, such as gene symbols."),
    ] = None
    blocks: Annotated[
        str | None,
        Meta(description="Test groups by permuting only within this column's, such as donors."),
    ] = None
    clusters: Annotated[
        Annotated[int, Meta(ge=2, le=60)] | Literal["auto"] | None,
        Meta(description="Cluster the rows on the kept components: a number, or auto."),
    ] = None
    confidence: Annotated[
        float, Meta(ge=0.5, lt=1, description="The confidence level of limits and ellipses.")
    ] = 0.95
    convention: Annotated[
        str, Meta(description="Present the numbers as this tool does. The fit stays the same.")
    ] = "prcomp"


class DisplaySettings(_Part, frozen=True):
    """Choices that all the views share."""

    colour_by: Annotated[
        str | None, Meta(description="A category or a number that colours the rows.")
    ] = None
    image_size: Annotated[
        tuple[Count, Count] | None,
        Meta(description="Width and height in pixels, when each row is a picture."),
    ] = None
    palette: Annotated[
        Literal["colour", "greyscale"],
        Meta(description="The groups' colours; greyscale also survives printing in black."),
    ] = "colour"
    group_colours: Annotated[
        tuple[tuple[str, str], ...], Meta(description="A group's colour, as GROUP=#rrggbb.")
    ] = ()
    group_shapes: Annotated[
        tuple[tuple[str, Shape], ...], Meta(description="A group's shape, as GROUP=square.")
    ] = ()
    group_names: Annotated[
        tuple[tuple[str, str], ...], Meta(description="A group's name in plots, as GROUP=NAME.")
    ] = ()
    group_order: Annotated[
        tuple[str, ...], Meta(description="The groups that come first in plots, in order.")
    ] = ()
    point_size: Annotated[
        Annotated[float, Meta(ge=0.5, le=30)] | None,
        Meta(description="The width of a row's mark, in points."),
    ] = None
    opacity: Annotated[
        float, Meta(ge=0.05, le=1, description="Of a row's mark, from 0.05 to 1.")
    ] = 0.85

    def group_name(self, column: str, level: str) -> str:
        """A setting names a group as COLUMN:GROUP, or by itself."""
        names = dict(self.group_names)
        return names.get(f"{column}:{level}") or names.get(level) or level


class FigureSettings(_Part, frozen=True):
    """Of a saved figure."""

    width: Annotated[float, Meta(ge=40, le=600, description="A figure's width in mm.")] = 170
    height: Annotated[
        Annotated[float, Meta(ge=30, le=600)] | None,
        Meta(description="Its height in mm; by default, what it needs."),
    ] = None
    font: Annotated[Literal["sans", "serif"], Meta(description="Its typeface.")] = "sans"
    font_size: Annotated[
        Annotated[float, Meta(ge=4, le=36)] | None,
        Meta(description="Its text size in points; by default, to suit the width."),
    ] = None
    grid: Annotated[bool, Meta(description="Whether it has grid lines.")] = False
    legend: Annotated[
        Literal["auto", "right", "below", "none"], Meta(description="Where its legend stands.")
    ] = "auto"
    footnotes: Annotated[
        bool, Meta(description="Whether it has footnotes; its caption has their words anyway.")
    ] = True
    dpi: Annotated[int, Meta(ge=72, le=1200, description="The resolution of a PNG or TIFF.")] = 300

    @property
    def text_size(self) -> float:
        return self.font_size or (7 if self.width < 120 else 8 if self.width < 220 else 14)

    def for_panels(self, count: int) -> "FigureSettings":
        """A slide's large text leaves room for two plots at most."""
        if count <= 2 or self.font_size or not self.height:
            return self
        return msgspec.structs.replace(self, font_size=min(self.text_size, 9))


class Settings(_Part, frozen=True):
    read: ReadSettings = ReadSettings()
    made: MadeColumns = MadeColumns()
    model: ModelSettings = ModelSettings()
    result: ResultSettings = ResultSettings()
    display: DisplaySettings = DisplaySettings()
    figure: FigureSettings = FigureSettings()

    def as_json(self) -> dict[str, dict[str, Any]]:
        document: dict[str, dict[str, Any]] = msgspec.json.decode(msgspec.json.encode(self))
        return document

    def value(self, field: str) -> Any:
        return getattr(getattr(self, PART_OF[field]), field)

    def as_kind(self, kind: str) -> "Settings":
        """With the kind named, and every other choice left as it is."""
        return msgspec.structs.replace(self, model=msgspec.structs.replace(self.model, kind=kind))

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """A validated copy with new values, by bare field name.

        "+name" adds to a list, and adding the same items again changes nothing. Another kind
        starts from its own preset.
        """
        document = self.as_json()
        if changes.get("components") and changes.get("variance"):
            raise InputError("Choose a number of components or a percentage of variance, not both.")
        if changes.keys() & {"components", "variance"}:  # each takes the other's place
            document["result"] |= {"components": None, "variance": None}
        if changes.get("kind", self.model.kind) != self.model.kind:
            document["model"] |= PRESET_FIELDS
        for key, value in changes.items():
            field = key.removeprefix("+")
            if field not in PART_OF:
                raise InputError(f"There is no setting named {field!r}.")
            part = document[PART_OF[field]]
            if (
                key != field
                and isinstance(part[field], list | tuple)
                and isinstance(value, list | tuple)
            ):
                added = {msgspec.json.encode(item) for item in value}
                others = [item for item in part[field] if msgspec.json.encode(item) not in added]
                value = [*others, *value]
            part[field] = value
        if str(clusters := document["result"]["clusters"]).isdigit():  # as flags give it
            document["result"]["clusters"] = int(clusters)
        return parse_settings(document)


PART_OF = {
    field: part.name
    for part in msgspec.structs.fields(Settings)
    for field in part.default.__struct_fields__
}


def parse_settings(document: Mapping[str, Any]) -> Settings:
    try:
        return msgspec.convert(document, Settings, strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        part, field = re.findall(r"\w+", place)[:2]
        for jargon, words in _PLAIN_WORDS.items():
            problem = re.sub(jargon, words, problem)
        given = _as_typed(document[part][field])
        raise InputError(f"{given} will not do for {field.replace('_', ' ')}: {problem}.") from None


def _as_typed(value: object) -> str:
    if not isinstance(value, list) or not value:
        return reprlib.repr(value)
    items = ("=".join(map(str, it)) if isinstance(it, list | tuple) else str(it) for it in value)
    return reprlib.repr(",".join(items))


def entry(table: Mapping[str, Entry], name: str, kind: str) -> Entry:
    """Look up a choice, such as a scaling, in the table that declares them all."""
    if name not in table:
        choices = f" Choose from {', '.join(table)}." if table else ""
        raise InputError(f"There is no {kind} named {name!r}.{choices}")
    return table[name]
