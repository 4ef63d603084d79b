"""The project file: a zip of the original files, the settings and what was decided for the user.

See docs/formats.md.
"""

import io
import zipfile
from pathlib import Path
from typing import IO, BinaryIO, Literal, cast

import msgspec
import numpy as np
from msgspec.structs import replace

from pca_core.errors import InputError
from pca_core.progress import report

from ..data.dataset import Dataset, Source
from ..data.memo import Cache, Memo
from ..data.read_plan import ReadPlan
from ..data.read_settings import ReadSettings
from ..data.roles import assign_roles
from ..data.settings import Count, ModelSettings, Role, Settings
from ..model.fit import Fit
from ..preparation.kinds import MEASUREMENTS
from ..preparation.made_columns import with_made_columns
from ..reading.formats import DAMAGE
from ..reading.size import check_bytes
from .documents import Header, damaged, decode_document, foreign, format_name
from .pipeline import Inputs, Study, fit_inputs, read_inputs, run
from .project_reading import pinned_to, plan_of_version_1
from .view_state import ViewState

VERSION = 2

_KIND = "project"
_MANIFEST = "pca-project.json"
_FIRST_NAME_AT = 30  # in a zip, the offset of the first member's name
_BLOCK = 1 << 22

Part = Literal["data", "metadata", "new_rows", "model"]


class _Decided(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How the settings that say "decide for me" came out."""

    roles: dict[str, Role]
    missing: Literal["drop", "mean", "iterative"] | None
    impute_components: Count | None
    components: Count
    plan: ReadPlan | None = None
    kind: str | None = None
    read: ReadSettings = ReadSettings()  # version 1 has these two in place of the plan
    guessed_codes: tuple[str, ...] = ()


class _Manifest(Header, frozen=True, forbid_unknown_fields=True):
    files: dict[Part, str]  # each member of the zip, with the name that its user knows it by
    settings: Settings
    decided: _Decided
    views: ViewState = ViewState()

    def __post_init__(self) -> None:
        if "data" not in self.files:
            raise ValueError("it names no data")


def write_project(study: Study, file: BinaryIO) -> None:
    analysis, fit = study.analysis, study.analysis.fit
    if study.inputs.data == study.inputs.model:
        raise InputError("A project holds rows, and a model has none. Apply it to a table first.")
    sources = {cast(Part, part): source for part, source in vars(study.inputs).items() if source}
    decided = {
        "plan": fit.dataset.plan,
        "kind": fit.settings.kind,
        "roles": _roles_in_effect(fit),
        "missing": fit.missing_treatment,
        "impute_components": fit.imputing_components,
        "components": int(analysis.n_components),
    }
    manifest = _Manifest(
        format_name(_KIND),
        VERSION,
        {part: source.name for part, source in sources.items()},
        study.settings,
        msgspec.convert(decided, _Decided),
        study.views,
    )
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
        for part, source in sources.items():
            with source.open() as own, archive.open(part, "w", force_zip64=True) as member:
                size = own.seek(0, io.SEEK_END)
                own.seek(0)
                _copy(own, member, size, "Saving the project")


def is_project(source: Source) -> bool:
    """Whether the file is a project or is named as one; `open_project` says what is wrong."""
    with source.path.open("rb") as file:
        start = file.read(_FIRST_NAME_AT + len(_MANIFEST))
    by_content = start.startswith(b"PK") and start.endswith(_MANIFEST.encode())
    return by_content or source.name.lower().endswith(".pca")


def open_project(source: Source, folder: Path, cache: Cache | None = None) -> Study:
    """Write the project's files into `folder`, and run its analysis."""
    cache = Memo() if cache is None else cache
    with source.path.open("rb") as file:
        if file.read(2) != b"PK":
            raise foreign(source.name, _KIND)
        try:
            with zipfile.ZipFile(file) as archive:
                manifest = _read_manifest(archive, source.name)
                files = {
                    part: Source(_extract(archive, part, folder), name)
                    for part, name in manifest.files.items()
                }
        except DAMAGE:
            raise damaged(source.name, _KIND, "it is cut short or altered") from None
    inputs = Inputs(**{str(part): unpacked for part, unpacked in files.items()})
    settings = manifest.settings
    if inputs.model:
        # The model fixes the rest, so what is stored there is only its release's defaults.
        model = ModelSettings(roles=settings.model.roles)
        return run(inputs, replace(settings, model=model), manifest.views, cache)
    return run(inputs, _as_decided(inputs, manifest, cache), manifest.views, cache)


def _read_manifest(archive: zipfile.ZipFile, name: str) -> _Manifest:
    if _MANIFEST not in archive.namelist():
        raise foreign(name, _KIND)
    # zipfile stops at a member's declared size, so that size bounds what is unpacked.
    for member in archive.infolist():
        check_bytes(member.file_size)
        deflated = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if member.flag_bits & 1 or member.header_offset < 0 or not deflated:
            raise damaged(name, _KIND, "it has a password or was packed in another way")
    manifest = decode_document(archive.read(_MANIFEST), _Manifest, _KIND, VERSION, name)
    if absent := manifest.files.keys() - archive.namelist():
        raise damaged(name, _KIND, f"its {min(absent)} file is missing")
    return manifest


def _extract(archive: zipfile.ZipFile, part: Part, folder: Path) -> Path:
    path = folder / f"project-{part}"
    with archive.open(part) as member, path.open("wb") as unpacked:
        _copy(member, unpacked, archive.getinfo(part).file_size, "Opening the project")
    return path


def _copy(source: IO[bytes], target: IO[bytes], size: int, task: str) -> None:
    while block := source.read(_BLOCK):
        target.write(block)
        report(task, source.tell() / size)


def _as_decided(inputs: Inputs, manifest: _Manifest, cache: Cache) -> Settings:
    """The saved settings, made explicit only where this release would decide otherwise."""
    settings, decided = manifest.settings, manifest.decided

    def read(settings: ReadSettings) -> Dataset:
        return read_inputs(inputs, settings, cache)

    plan = decided.plan or plan_of_version_1(
        decided.read, decided.guessed_codes, decided.roles, read
    )
    settings = pinned_to(settings, plan, read)
    # Version 1 knew measurements alone.
    kind = decided.kind or MEASUREMENTS
    if not decided.kind or fit_inputs(inputs, settings, cache).settings.kind != kind:
        settings = settings.as_kind(kind)
    # A reading that finds other variables may find none, so their roles come before any fit.
    suggested = assign_roles(with_made_columns(read(settings.read), settings.made), settings.model)
    fitted = [name for name, role in decided.roles.items() if role == "variable"]
    settings = settings.changed(
        {
            "+roles": [
                (it, "variable") for it in fitted if suggested.get(it, "variable") != "variable"
            ]
        }
    )
    roles = _roles_in_effect(fit_inputs(inputs, settings, cache))
    if moved := [(n, role) for n, role in decided.roles.items() if roles.get(n, role) != role]:
        settings = settings.changed({"+roles": moved})
    if decided.missing and fit_inputs(inputs, settings, cache).missing_treatment != decided.missing:
        settings = settings.changed({"missing": decided.missing})
    if manifest.version == 1 and manifest.settings.model.missing == "auto":
        # Version 1 does not record it, but Automatic then left out every row over half empty.
        fit = fit_inputs(inputs, settings, cache)
        rows = np.flatnonzero(fit.rows.fitted & (2 * fit.rows.n_missing > len(fit.variables)))
        settings = settings.changed({"+exclude": (rows + 1).tolist()})
    if fit_inputs(inputs, settings, cache).imputing_components != decided.impute_components:
        settings = settings.changed({"impute_components": decided.impute_components})
    if run(inputs, settings, cache=cache).analysis.n_components != decided.components:
        settings = settings.changed({"components": decided.components})
    return settings


def _roles_in_effect(fit: Fit) -> dict[str, Role]:
    """A variable that was set aside counts as ignored."""
    used = set(fit.recipe.inputs)
    return {
        name: "ignored" if role == "variable" and name not in used else role
        for name, role in fit.roles.items()
        if name not in fit.dataset.drawn
    }
