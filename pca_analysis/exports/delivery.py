"""Gets an export to its user: as a file that is whole or absent, or as a download."""

import codecs
import re
import secrets
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePath
from typing import BinaryIO, cast

import numpy as np
import pandas as pd

from pca_core.arrays import Ints
from pca_core.errors import InputError

from .. import examples
from ..data.dataset import AnySource, Source
from ..data.notices import listed
from ..data.packed_rows import unpacked_rows
from ..data.settings import entry
from ..results.analysis import Analysis
from ..study.pipeline import Study
from ..tables import TABLES, ResultTable, build_table
from ..tables.rows import diagnostics_with_scores
from .catalogue import EXPORTS, FIGURE_KINDS, USUAL_PLOT, Caption, Export
from .table_files import TABLE_WRITERS

Writer = Callable[[BinaryIO], object]

EXTENSIONS = tuple(dict.fromkeys([*EXPORTS, *TABLE_WRITERS, *FIGURE_KINDS, ".zip"]))
_MOST_LETTERS_IN_STEM = 40


def write_output(
    study: Study, path: Path, table: str | None, plots: Sequence[str] = (), selected: bool = False
) -> Caption | None:
    """Write what the extension names. `table` and `plots` say what goes into a file of those."""
    extension, captions = path.suffix.lower(), []

    def write_plots(file: BinaryIO) -> None:
        from .figure_files import write_figure, write_figures

        if extension == ".zip":
            write_figures(study, plots, file)
        else:
            captions.append(
                write_figure(study, plots or [USUAL_PLOT], FIGURE_KINDS[extension], file)
            )

    writers: Mapping[str, Writer]
    if extension in (*FIGURE_KINDS, ".zip"):
        writers = {path.name: write_plots}
    elif holds_one_table(extension, table):
        writers = {path.name: partial(_write_table, study, table, extension, selected=selected)}
    else:
        # A project's data are unpacked under other names, and are gone when the command ends.
        data = study.inputs.data
        is_kept = isinstance(data, Source) and data.path.name == data.name
        own_file = str(cast(Source, data).path.absolute()) if is_kept else None
        export = _export(path.suffix)
        writers = _writers(study, export, path.name, own_file, path.parent.absolute())
    targets = {path.with_name(name): write for name, write in writers.items()}
    for target in targets:
        _check_target(study, target)
    _write_whole(targets)
    return next(iter(captions), None)


def write_table(table: pd.DataFrame, path: Path, name: str) -> None:
    """Of the catalogue's table `name`, in the format that the extension names."""
    if (extension := path.suffix.lower()) not in TABLE_WRITERS:
        raise InputError(f"Several files can be written only as {listed(list(TABLE_WRITERS))}.")
    _write_whole({path: partial(TABLE_WRITERS[extension], table, TABLES[name])})


def holds_one_table(extension: str, table: str | None) -> bool:
    """An .xlsx is the whole workbook, unless the table asked for is one that that leaves out."""
    if extension.lower() == ".xlsx":
        return bool(table and entry(TABLES, table, "table").on_demand)
    return extension.lower() in TABLE_WRITERS


def download(study: Study, extension: str, file: BinaryIO) -> str:
    """Write an export to `file`, and return the name to offer it under."""
    export = _export(extension)
    stem = _stem(study) + export.name_ending
    if export.language:  # MATLAB runs a script only if its name could be a variable's
        stem = re.sub(r"^(?=[^A-Za-z])", "data_", re.sub(r"\W", "_", stem, flags=re.ASCII))
    name = stem + extension
    data = study.inputs.data
    # The user has no file of an example, nor of pasted cells, whose name has no extension.
    is_theirs = isinstance(data, Source) and data.path.parent != examples.DATA
    own_file = data.name if is_theirs and "." in data.name else None
    writers = _writers(study, export, name, own_file, PurePath())
    if len(writers) == 1:
        writers[name](file)
        return name
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for member, write in writers.items():
            with archive.open(member, "w", force_zip64=True) as stream:
                write(cast(BinaryIO, stream))
    return f"{stem}.zip"


def table_download(
    study: Study, name: str, file: BinaryIO, extension: str = ".csv", selected: bool = False
) -> str:
    """Without the byte order mark, Excel would garble a CSV's accents."""
    file.write(codecs.BOM_UTF8 * (extension == ".csv"))
    _write_table(study, name, extension, file, selected)
    return f"{_stem(study)}_{name}{'_selected' * selected}{extension}"


def figure_download(study: Study, plots: Sequence[str], extension: str, file: BinaryIO) -> str:
    """With no plots, a zip of them all."""
    from .figure_files import write_figure, write_figures

    kind = entry(FIGURE_KINDS, extension, "kind of figure")
    if not plots:
        write_figures(study, (), file, kind)
        return f"{_stem(study)}_figures.zip"
    write_figure(study, plots, kind, file)
    return f"{_stem(study)}_{plots[0] if len(plots) == 1 else 'figure'}{extension}"


def _export(extension: str) -> Export:
    for known, export in EXPORTS.items():
        if known.lower() == extension.lower():
            return export
    given = f"ending in {extension}" if extension else "with no extension"
    raise InputError(f"Cannot write a file {given}. Choose from {' '.join(EXTENSIONS)}.")


def _writers(
    study: Study, export: Export, name: str, own_file: str | None, folder: PurePath
) -> Mapping[str, Writer]:
    """What writes each of the export's files, by name. A script finds its table in `folder`."""
    study.analysis.fit.require(export.needs)
    if export.write:
        return {name: partial(export.write, study)}
    from .scripts import script_writers

    return script_writers(study, export.language, folder / name, own_file)


def _write_table(
    study: Study, name: str | None, extension: str, file: BinaryIO, selected: bool = False
) -> None:
    analysis, write = study.analysis, entry(TABLE_WRITERS, extension, "kind of table")
    if name is None and analysis.fit.saved:
        write(diagnostics_with_scores(analysis), TABLES["diagnostics"], file)
        return
    table, about = build_table(analysis, name or "scores"), TABLES[name or "scores"]
    rows = unpacked_rows(study.views.selection * selected, len(analysis.fit.rows))
    write(selected_lines(analysis, table, about, rows), about, file)


def selected_lines(
    analysis: Analysis, table: pd.DataFrame, about: ResultTable, rows: Ints
) -> pd.DataFrame:
    """All the lines, if they are not rows or none is selected."""
    return table[np.isin(about.rows(analysis), rows)] if about.rows and len(rows) else table


def _stem(study: Study) -> str:
    words = re.findall(r"[\w-]+", PurePath(study.inputs.data.name).stem)
    return "_".join(words)[:_MOST_LETTERS_IN_STEM] or "data"


def _check_target(study: Study, path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}; make it first, or choose another.")
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is not a file; choose another name for the output.")
    refuse_input(path, vars(study.inputs).values())


def refuse_input(path: Path, inputs: Iterable[AnySource | None]) -> None:
    files = [source.path for source in inputs if isinstance(source, Source)]
    if path.exists() and any(file.exists() and path.samefile(file) for file in files):
        raise InputError(f"{path} is an input; choose another name for the output.")


def _write_whole(targets: Mapping[Path, Writer]) -> None:
    """No file takes its name until all of them are complete."""
    drafts = {path: path.with_name(f".pca-{secrets.token_hex(8)}.part") for path in targets}
    try:
        for path, write in targets.items():
            with drafts[path].open("xb") as file:
                write(file)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()
