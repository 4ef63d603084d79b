"""Lesson 3: what a turn of the axes leaves alone, with both sides of each claim computed."""

import numpy as np

from ..results.analysis import Analysis, principal_names
from ..views.sampling import thinned
from ..views.scene import Scene
from . import basis, geometry
from .numerals import from_logarithm, matrix, numeral
from .sheet import Check, Matrix, Sheet

_SHOWN = 3
_MOST_VARIABLES, _MOST_ROWS_DECOMPOSED = 200, 5000
_MOST_CELLS = 5_000_000
_QUICK_SVD = 2e9  # the long side times the square of the short one


def checks(scene: Scene) -> Sheet:
    analysis = scene.analysis
    return Sheet(
        "PCA only turns the axes, so nothing is lost until components are dropped",
        "",
        blocks=_checks(analysis),
        note=f"Z is the scaled table and S its {basis.matrix_name(analysis)}; V holds the "
        f"eigenvectors and T the scores. {basis.caveats(analysis)}",
    )


def _checks(analysis: Analysis) -> list[Check]:
    claims = (_trace, _determinant, _flip, _orthonormal, _uncorrelated, _two_routes)
    return [claim(analysis) for claim in claims]


def _pairs(numbers: dict[str, str]) -> Matrix:
    return Matrix("", (), list(numbers.items()))


def _trace(analysis: Analysis) -> Check:
    fit, model = analysis.fit, analysis.model
    if fit.dataset.is_matrix:
        total = float(basis.covariance(analysis, np.arange(len(fit.variables))).trace())
    else:
        total = geometry.trace(basis.fitted_table(analysis), model)
    held = float(model.eigenvalues.sum())
    numbers = {"Trace of S": numeral(total), "Sum of eigenvalues": numeral(held)}
    text = "It is only shared out anew."
    if held < (1 - 1e-9) * total:
        text = f"The gap belongs to components past the {model.rank:,} that were computed."
    formula = r"\operatorname{tr} S = \textstyle\sum \lambda_a"
    return Check("The total variance", formula, text, _pairs(numbers))


def _determinant(analysis: Analysis) -> Check:
    model, p = analysis.model, len(analysis.fit.variables)
    title, formula = "The determinant", r"|S| = \textstyle\prod \lambda_a"
    if model.rank < p:
        flat = model.rank < model.n_components or not analysis.fit.is_partial
        text = (
            f"Both sides are 0: the rows fill only {model.rank:,} of the {p:,} dimensions, so "
            "the cloud has no volume."
            if flat
            else "The product needs every eigenvalue, and only the leading ones were computed."
        )
        return Check(title, formula, text)
    if p > _MOST_VARIABLES:
        text = f"It is computed here for up to {_MOST_VARIABLES} variables; there are {p:,}."
        return Check(title, formula, text)
    determinant = geometry.log10_determinant(basis.covariance(analysis, np.arange(p)))
    numbers = {
        "Determinant of S": from_logarithm(determinant),
        "Product of eigenvalues": from_logarithm(float(np.log10(model.eigenvalues).sum())),
    }
    return Check(title, formula, "The cloud keeps its volume.", _pairs(numbers))


def _flip(analysis: Analysis) -> Check:
    fit, first = analysis.fit, analysis.model.leading(1)
    both = (first, first.flipped([0]))
    j = int(np.argmax(np.abs(first.eigenvectors[:, 0])))
    entries = np.array([model.eigenvectors[j, 0] for model in both])
    if fit.dataset.is_matrix:
        formula, labels = r"\lambda v^2 = \lambda (-v)^2", ["v", "λv²"]
        values = np.array([entries, first.eigenvalues[0] * entries**2])
        text = f"PC1's part in the variance of {fit.variables[j]}."
    else:
        formula, labels = r"t\,v = (-t)(-v)", ["t", "v", "t × v"]
        scores = np.array([model.project(fit.rows.training[:1])[0, 0] for model in both])
        values = np.array([scores, entries, scores * entries])
        text = f"What PC1 gives the first row's {fit.variables[j]}."
    numbers = matrix("", labels, ["As fitted", "Flipped"], values)
    return Check("Signs are free", formula, text, numbers)


def _orthonormal(analysis: Analysis) -> Check:
    names = principal_names(min(analysis.model.rank, _SHOWN))
    products = geometry.inner_products(analysis.model.eigenvectors[:, : len(names)])
    text = "Perpendicular axes of length 1."
    return Check("Right angles", r"V^\top V = I", text, matrix("", names, names, products))


def _uncorrelated(analysis: Analysis) -> Check:
    title, formula = "Uncorrelated scores", r"\operatorname{cov} T = \Lambda"
    if analysis.fit.dataset.is_matrix:
        return Check(title, formula, "Scores need rows, and the file holds only their matrix.")
    leading = analysis.model.leading(min(analysis.model.rank, _SHOWN))
    names = principal_names(leading.n_components)
    products = geometry.score_covariance(basis.fitted_table(analysis), leading)
    text = "Only their variances, λ, remain."
    return Check(title, formula, text, matrix("", names, names, products))


def _two_routes(analysis: Analysis) -> Check:
    divisor = basis.divisor_tex(analysis)
    title = "SVD agrees"
    formula = rf"\lambda = \delta^2 / {f'({divisor})' if len(divisor) > 1 else divisor}"
    if analysis.fit.dataset.is_matrix:
        return Check(
            title, formula, "The SVD takes the rows, and the file holds only their matrix."
        )
    table = basis.fitted_table(analysis)
    n, p = table.shape
    rows, columns = np.arange(n), np.arange(p)
    if n * p * min(n, p) > _QUICK_SVD or n * p > _MOST_CELLS:
        rows, columns = thinned(rows, _MOST_ROWS_DECOMPOSED), thinned(columns, _MOST_VARIABLES)
    routes = geometry.by_both_routes(table, analysis.model, rows, columns)
    values = np.column_stack(routes)[: min(analysis.model.rank, _SHOWN)]
    text, names = "δ is a singular value of Z.", principal_names(len(values))
    if (len(rows), len(columns)) != (n, p):
        text = f"On a part, to be quick: {len(rows):,} rows of {len(columns):,} variables."
        names = [f"The part's λ{a + 1}" for a in range(len(values))]
    numbers = matrix("", names, ["From the SVD", "From S"], values)
    return Check(title, formula, text, numbers)
