"""An analysis as the library hands it over: DataFrames, figures and files."""

import html
import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pca_analysis.data.dataset import Source
from pca_analysis.data.notices import Notice
from pca_analysis.data.roles import first_with_role
from pca_analysis.data.settings import Settings
from pca_analysis.exports import write_output
from pca_analysis.exports.catalogue import FIGURE_KINDS, USUAL_PLOT
from pca_analysis.exports.delivery import refuse_input
from pca_analysis.exports.summaries import summary_record, summary_text
from pca_analysis.model.labels import row_index
from pca_analysis.model.new_rows import new_rows_alone
from pca_analysis.results.analysis import Analysis
from pca_analysis.results.summary import finding
from pca_analysis.study.pipeline import Study
from pca_analysis.tables import HEADINGS, TABLES, build_table
from pca_core.arrays import Ints
from pca_core.errors import InputError

from .inputs import Given, TableLike, as_text, given_table
from .keywords import setting_changes

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_MOST_NOTICES_SHOWN = 5


class Result:
    """The outcome of `fit`, `apply` or `load`. Every table that it gives is the caller's own copy.

    With a rotation on, `scores`, `loadings` and `variance` are of the rotated components.
    """

    def __init__(
        self, study: Study, given: Given, scratch: TemporaryDirectory[str] | None = None
    ) -> None:
        self.study = study
        self._given = given
        self._scratch = scratch  # holds a project's files for as long as this lives
        self._versions = _file_versions(study)

    @property
    def scores(self) -> pd.DataFrame:
        """Rows by kept components, with the data's index. A row that has no scores is NaN."""
        self._analysis.fit.require("rows")
        return _scores(self._analysis, self._given)

    @property
    def loadings(self) -> pd.DataFrame:
        """Variables by kept components: the eigenvectors times the root of their eigenvalues."""
        analysis = self._analysis
        labels = [self._given.labels.get(name, name) for name in analysis.fit.variables]
        values = analysis.loadings[:, : analysis.n_components]
        return pd.DataFrame(values, pd.Index(labels), analysis.kept_names, copy=True)

    @property
    def variance(self) -> pd.DataFrame:
        """Each kept component's eigenvalue, its percentage of the total, and their running sum."""
        analysis = self._analysis
        percent = analysis.percent[: analysis.n_components]
        columns = {
            "eigenvalue": (
                analysis.rotation.variances if analysis.rotation else analysis.kept.eigenvalues
            ),
            "explained_percent": percent,
            "cumulative_percent": percent.cumsum(),
        }
        return pd.DataFrame(columns, pd.Index(analysis.kept_names, name="component"))

    @property
    def notices(self) -> list[Notice]:
        """What was dropped, filled or guessed, and any advice: warnings first."""
        return self.study.notices

    @property
    def methods(self) -> str:
        """A paragraph for a paper that says what was done."""
        from pca_analysis.exports.methods import methods_paragraph

        return methods_paragraph(self.study)

    def table(self, name: str) -> pd.DataFrame:
        """One of the tables of the page and the workbook.

        Parameters
        ----------
        name : str
            Such as "diagnostics", "alarms", "communalities", "retention" or "associations".
            The error for an unknown name lists them all.

        Examples
        --------
        >>> result.table("diagnostics")["outlier"].sum()  # doctest: +SKIP
        """
        table = build_table(self._analysis, name).copy()
        index = _own_index(self._analysis, self._given)
        rows = TABLES[name].rows
        if index is not None and rows and not self._analysis.fit.new:
            table.index = index[rows(self._analysis)]
        return table

    def plot(
        self,
        name: str = "biplot",
        colour_by: str | None = None,
        select: Iterable[object] = (),
        **options: object,
    ) -> "Figure":
        """One of the page's plots, as a plotly Figure.

        Parameters
        ----------
        name : str
            Such as "scree", "biplot", "score-plot", "scores-3d" or "control-charts".
        colour_by : str, optional
            A column to colour the rows by, or "" for one colour. By default, the first group.
        select : list, optional
            Rows to mark, or for "row-causes" to explain, by their labels in `table("scores")`.
        **options
            The plot's own, with _ for -, which `options` lists; or settings of style.

        Examples
        --------
        >>> result.plot("biplot", x="PC1", y="PC3").show()  # doctest: +SKIP
        """
        from .figures import plotly_figure, styled

        keywords = {"colour_by": colour_by, **options}
        return plotly_figure(styled(self.study, [name], self.positions(select), keywords), name)

    def options(self, name: str) -> dict[str, list[str] | None]:
        """The options of the plot `name`, each with its choices, or None if it takes any text."""
        from .figures import option_choices

        return option_choices(self.study, name)

    def project(self, data: TableLike, **settings: Any) -> pd.DataFrame:
        """The scores of other rows, prepared and scaled as the fitted ones were.

        Parameters
        ----------
        data : pandas or polars DataFrame, 2-D array, or path
            Columns are matched by name. Missing cells are estimated from the rest of their row,
            and so are a few absent columns, with a warning.
        **settings
            How to read a file, such as ``sheet`` or ``decimal``.

        Examples
        --------
        >>> result.project(new_wines)["PC1"]  # doctest: +SKIP
        """
        given, analysis = given_table(data, "The new table"), self._analysis
        given.check_width(analysis.fit)
        chosen = Settings().changed({**given.read_changes, **setting_changes(settings)})
        if chosen != Settings(read=chosen.read):
            raise InputError("The fit settles all but how the new rows are read.")
        fit = new_rows_alone(analysis.fit, given.source, chosen.read)
        for notice in (*fit.dataset.notices, *fit.notices):
            if notice.level != "info":
                warnings.warn(notice.text, stacklevel=2)
        return _scores(replace(analysis, fit=fit), given)

    def save(
        self,
        path: str | os.PathLike[str],
        table: str | None = None,
        *,
        plot: str | Sequence[str] = (),
        select: Iterable[object] = (),
        **style: Any,
    ) -> str | None:
        """Write a file, whole or not at all.

        Parameters
        ----------
        path : path
            Its extension says what to write: .pdf, .svg, .png or .tiff (a figure), .zip (every
            figure), .xlsx, .html (a report), .py, .R or .m (a script), .json (the model), .pca (a
            project, with the data), or .csv or .parquet (one table).
        table : str, optional
            The table for a file of one. By default, the scores.
        plot : str or list, optional
            The plot for a figure, by default the biplot. Several become lettered panels.
        select : list, optional
            The rows to label in a figure, or to keep in a table.
        **style
            Such as ``size=(85, 70)`` in mm, ``font_size=7`` or ``title``, and the plot's options.

        Returns
        -------
        str or None
            A figure's caption.

        Examples
        --------
        >>> result.save("biplot.pdf", plot="biplot", size=85)  # doctest: +SKIP
        """
        target = Path(path).expanduser()
        if target.suffix.lower() == ".pca" and _file_versions(self.study) != self._versions:
            raise InputError(
                "A file has changed since it was read. Fit it again to save a project."
            )
        refuse_input(target, [self._given.source])
        plots, rows = [plot] if isinstance(plot, str) else list(plot), self.positions(select)
        if target.suffix.lower() in FIGURE_KINDS:
            plots = plots or [USUAL_PLOT]
        study = self.study
        if style or len(rows):
            from .figures import styled

            study = styled(study, plots, rows, style)
        caption = write_output(study, target, table, plots, selected=bool(len(rows)))
        if caption and caption.left_out:
            warnings.warn(caption.left_out, stacklevel=2)
        return caption.text if caption else None

    def record(self) -> dict[str, Any]:
        """The summary that ``--json`` prints."""
        return summary_record(self.study)

    def positions(self, labels: Iterable[object]) -> Ints:
        """Where the rows of these labels are in the tables of rows, counted from 0."""
        if not (wanted := [labels] if isinstance(labels, str | int) else list(labels)):
            return np.empty(0, np.intp)
        index = self.table("scores").index
        texts = index.map(as_text)  # as the command line gives them
        if unknown := [it for it in wanted if it not in index and it not in texts]:
            raise InputError(f"There is no row labelled {unknown[0]!r}.")
        return np.flatnonzero(index.isin(wanted) | texts.isin(wanted))

    def __repr__(self) -> str:
        return "\n".join([summary_text(self.study), *self._remarks()])

    def _repr_html_(self) -> str:
        table = self.variance.rename(columns=HEADINGS).rename_axis(None)
        return "".join(
            [
                f"<p><strong>{html.escape(finding(self._analysis))}</strong></p>",
                table.to_html(float_format="{:.4g}".format, max_rows=12),
                *(f"<p>{html.escape(remark)}</p>" for remark in self._remarks()),
            ]
        )

    @property
    def _analysis(self) -> Analysis:
        return self.study.analysis

    def _remarks(self) -> Sequence[str]:
        lines = [f"{notice.level.capitalize()}: {notice.text}" for notice in self.notices]
        more = len(lines) - _MOST_NOTICES_SHOWN
        return lines[:_MOST_NOTICES_SHOWN] + [f"See .notices for {more} more."] * (more > 0)


def _scores(analysis: Analysis, given: Given) -> pd.DataFrame:
    count = analysis.fit.dataset.n_rows
    index = _own_index(analysis, given)
    index = row_index(analysis.fit)[:count] if index is None else index
    values = analysis.scores(range(analysis.n_components))[:count]
    return pd.DataFrame(values, index.copy(), analysis.kept_names, copy=False)


def _own_index(analysis: Analysis, given: Given) -> pd.Index | None:
    """The caller's index, unless the table was reshaped; or else ids that are whole numbers."""
    dataset, column = analysis.fit.dataset, first_with_role(analysis.fit.roles, "id")
    as_given = dataset.understood.samples_in != "columns" and not dataset.understood.long
    if given.index is not None and as_given and len(given.index) == dataset.n_rows:
        return given.index
    if column and column in dataset.position and column not in dataset.text:
        ids = dataset.numbers[:, dataset.position[column]]
        if (ids % 1 == 0).all():
            return pd.Index(np.asarray(ids, dtype=np.int64), name=column)
    return None


def _file_versions(study: Study) -> list[tuple[int, int]]:
    paths = [it.path for it in vars(study.inputs).values() if isinstance(it, Source)]
    return [(path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.exists()]
