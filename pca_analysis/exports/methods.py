"""A methods paragraph for a paper: what was done, in the order in which it was done."""

from collections.abc import Collection, Iterable

import numpy as np

from pca_core.permanova import PERMUTATIONS
from pca_core.rotation import ROTATIONS
from pca_core.scaling import SCALINGS

from .. import __version__
from ..data.conditions import Condition
from ..data.notices import counted, listed
from ..data.roles import first_with_role
from ..model.fit import Fit
from ..model.labels import categories
from ..preparation.censoring import censored_cells
from ..preparation.recipe import Recipe
from ..preparation.status import Status
from ..preparation.steps import STEPS
from ..reading.table import number_label
from ..results.analysis import Analysis
from ..results.associations import tested_numbers
from ..results.group_tests import blocks_of, can_permute, testable_columns
from ..results.retention import recommended_components
from ..results.scales import is_questionnaire
from ..study.pipeline import Study
from ..views import STARTED
from ..views.outlines import outline_sentence
from ..views.scene import Scene

_PROGRAM = f"PCA Workbench {__version__}"
_SCALED = {
    "standardize": "centred and scaled to unit variance",
    "center": "centred but not scaled",
    "pareto": "centred and divided by the square root of their standard deviation (Pareto scaling)",
    "range": "centred and divided by their range",
    "robust": "centred on their median and divided by their scaled median absolute deviation",
    "uncentered": "neither centred nor scaled",
}
_REPLACEMENTS = {
    "estimate": "replaced by their expected value under a lognormal distribution fitted to each "
    "variable by censored maximum likelihood (a normal one where values were not all positive)",
    "missing": "treated as missing",
    "half-limit": "replaced by half the limit (by half the variable's smallest positive value "
    "where no limit was stated)",
    "half-minimum": "replaced by half the variable's smallest positive value",
}
_LEFT_OUT = {
    Status.EXCLUDED: "excluded by the analyst",
    Status.FILTERED_OUT: "outside that selection",
    Status.ZERO_WEIGHT: "without a positive weight",
    Status.INCOMPLETE: "with missing values",
}


def methods_paragraph(study: Study, shown: Collection[str] = ()) -> str:
    """A check on demand is named only if it was started, or is among the plots `shown`."""
    analysis, fit = study.analysis, study.analysis.fit
    sentences = [
        _opening(fit),
        *_reading(fit),
        *_rows(fit),
        *_preparation(fit),
        *_filling(fit),
        *_fitting(fit),
        _retention(analysis),
        *_presentation(analysis),
        *_monitoring(analysis),
        *_groups(study, shown),
    ]
    return " ".join(sentence[0].upper() + sentence[1:] for sentence in sentences if sentence)


def _were(count: int, noun: str) -> str:
    return f"{counted(count, noun)} {'was' if count == 1 else 'were'}"


def _opening(fit: Fit) -> str:
    variables = counted(len(fit.recipe.columns), "variable")
    name, short = fit.recipe.analysis_name
    if fit.saved:
        rows = counted(fit.model.n_rows or 0, "observation")
        return (
            f"Using {_PROGRAM}, {_were(len(fit.rows), 'observation')} projected onto a saved "
            f"{name.lower()} ({short}) of {rows} "
            f"and {variables}, with that model's preparation, centre and scale."
        )
    data = f"{counted(int(fit.rows.fitted.sum()), 'observation')} of {variables}"
    if fit.dataset.is_matrix:
        is_correlation = np.allclose(np.diag(fit.dataset.numbers), 1)
        data = f"a {'correlation' if is_correlation else 'covariance'} matrix of {variables}"
    return f"{name} ({short}) was performed with {_PROGRAM} on {data}."


def _reading(fit: Fit) -> list[str]:
    plan, sentences = fit.dataset.plan, []
    if plan.long:
        name, value = plan.long[-2:]
        sentences.append(f'Variables were named in the column "{name}" and measured in "{value}".')
    typed = (it.rpartition("=")[::2] for it in plan.missing_codes)
    codes = [f"{code} in {column}" if column else code for column, code in typed]
    if codes := codes + [number_label(it.value) for it in plan.codes]:
        sentences.append(f"Entries of {listed(codes)} were taken as missing.")
    return sentences


def _rows(fit: Fit) -> list[str]:
    sentences = []
    for column in dict(fit.settings.keep):
        groups = [value for name, value in fit.settings.keep if name == column]
        sentences.append(f"Only observations whose {column} was {' or '.join(groups)} were fitted.")
    for it in map(Condition.parse, fit.settings.where):
        sentences.append(f"Only observations whose {it.column} was {it.phrase} were fitted.")
    counts = np.bincount(
        np.delete(fit.rows.status, fit.dataset.summary_rows), minlength=len(Status)
    )
    parts = [f"{counts[kind]:,} {why}" for kind, why in _LEFT_OUT.items() if counts[kind]]
    if totals := len(fit.dataset.summary_rows):
        parts.append(f"{totals:,} that summed up others")
    if parts:
        total = counted(fit.dataset.n_rows, "observation")
        sentences.append(f"Of {total} in the file, the fit left out {listed(parts)}.")
    return sentences


def _preparation(fit: Fit) -> list[str]:
    recipe, settings, sentences = fit.recipe, fit.settings, []
    inputs, outputs = recipe.preparation.inputs, recipe.preparation.outputs
    if settings.wavelength_from is not None or settings.wavelength_to is not None:
        sentences.append(f"The spectra were restricted to the range {inputs[0]} to {inputs[-1]}.")
    if settings.least_count:
        sentences.append(
            f"Features were kept if they reached a count of {settings.least_count}, at the median "
            "depth, in a tenth of the observations and at least two."
        )
    if censored := len(censored_cells(fit.dataset, inputs)[0]):
        values = _were(censored, "value")
        sentences.append(f"Below a detection limit, {values} {_REPLACEMENTS[recipe.below_limit]}.")
    if recipe.preparation.steps:
        sentences.append(f"The values were {', then '.join(_steps(recipe))}.")
    if centring := recipe.preparation.centring:
        subject = "They" if recipe.preparation.steps else "The values"
        sentences.append(f"{subject} were centred within each group of {centring.column}.")
    if len(outputs) < len(inputs):
        sentences.append(
            f"Of {len(inputs):,} variables, the {len(outputs):,} with the largest standard "
            "deviation were kept."
        )
    return sentences


def _steps(recipe: Recipe) -> list[str]:
    phrases, may_have_zeros = [], True
    zeros = " (zeros set to half the smallest positive value)"
    for learned in recipe.preparation.steps:
        step = STEPS[learned.name]
        phrase = step.phrase + (f" with a window of {learned.window} points" * bool(learned.window))
        phrases.append(phrase + zeros * (step.replaces_zeros and may_have_zeros))
        may_have_zeros &= not step.tails
    return phrases


def _filling(fit: Fit) -> list[str]:
    cells = int(fit.rows.n_missing[fit.rows.fitted].sum())
    if not cells:
        return []
    how = "replaced by the variable's mean"
    if fit.imputing_components:
        used = counted(fit.imputing_components, "component")
        how = f"imputed by regularised iterative PCA with {used}"
        how += " (Josse and Husson 2012)"
    share = 100 * cells / (len(fit.rows.training) * len(fit.recipe.columns))
    sentences = [f"In the fitted data, {_were(cells, 'missing value')} {how}, {share:.2g}% of all."]
    if fit.moments and fit.moments.covariance is not None:
        sentences.append(
            "The components were those of the covariances estimated from the observed values by a "
            "regularised EM algorithm (Dempster, Laird and Rubin 1977)."
        )
    elif fit.moments:
        sentences.append("Variances and eigenvalues include the variance that imputed values lack.")
    return sentences


def _fitting(fit: Fit) -> list[str]:
    model = fit.model
    subject = "Numeric variables" if fit.recipe.encodings else "Variables"
    scaled = f"{subject} were {_SCALED.get(model.scaling, SCALINGS[model.scaling].adjective)}."
    sentences = [scaled] * bool(fit.recipe.preparation.outputs or not fit.recipe.encodings)
    if column := None if fit.saved else first_with_role(fit.roles, "weight"):
        sentences.append(f"Observations were weighted by {column}, rescaled to a mean of 1.")
    weights: Iterable[tuple[str, float]] = zip(fit.variables, model.column_weights, strict=True)
    if fit.recipe.encodings:
        sentences, weights = [*sentences, _categories(fit.recipe)], fit.settings.column_weights
    if weighted := [f"{weight:g} for {name}" for name, weight in weights if weight != 1]:
        sentences.append(f"Their variances were then weighted by {listed(weighted, 10)}.")
    if model.method == "robust":
        sentences.append(
            "The fit was robust (ROBPCA; Hubert, Rousseeuw and Vanden Branden 2005): the centre, "
            f"scale and components were those of the {model.n_rows:,} observations found regular."
        )
    return sentences


def _categories(recipe: Recipe) -> str:
    rare = sum(len(encoding.rare) for encoding in recipe.encodings)
    return (
        f"{_were(len(recipe.encodings), 'categorical variable')} coded as an indicator for each "
        f"level, with a variance of one minus the level's share"
    ) + (f"; {_were(rare, 'rare level')} passive." if rare else ".")


def _retention(analysis: Analysis) -> str:
    fit, settings, count = analysis.fit, analysis.settings, analysis.n_components
    kept = (
        f"{_were(count, 'component')} retained, explaining "
        f"{analysis.kept.cumulative_percent[-1]:.1f}% of the total variance"
    )
    if settings.components is not None:
        return f"In all, {kept}."
    if settings.variance is not None:
        return f"With a target of {settings.variance:g}% of the variance, {kept}."
    rule = "parallel analysis (Horn 1965; 95th percentile)"
    if fit.dataset.is_matrix:
        rule = "the rule of eigenvalues above their mean"
    if (advised := recommended_components(fit)) >= count:
        return f"Following {rule}, {kept}."
    return f"In all, {kept}, although {rule} supported {f'only {advised}' if advised else 'none'}."


def _presentation(analysis: Analysis) -> list[str]:
    convention, settings, sentences = analysis.convention, analysis.settings, []
    if analysis.rotation:
        sentences.append(f"They were rotated {ROTATIONS[settings.rotation].phrase}.")
    if analysis.fit.settings.kind == "questionnaire":
        sentences.append("Each component was signed so that most of its items loaded positively.")
    if flipped := [
        analysis.names[n - 1] for n in sorted(set(settings.flip)) if n <= analysis.n_components
    ]:
        sentences.append(f"The sign of {listed(flipped, 10)} was reversed.")
    if is_questionnaire(analysis):
        sentences.append(
            "Cronbach's alpha was computed from the covariances of the items that loaded most on "
            "each component, after reversing those of opposite sign."
        )
    sentences.append("Loadings are eigenvectors multiplied by the square root of their eigenvalue.")
    if analysis.fit.dataset.is_matrix:
        return sentences
    divisors = f"Eigenvalues use the divisor {'n' if convention.variances_with_n else 'n − 1'}"
    if analysis.model.scaling == "standardize":
        divisor = "n" if convention.standardises_with_n else "n − 1"
        divisors += f", and standard deviations use {divisor}"
    scores = "; scores have unit variance" if analysis.has_unit_scores else ""
    return [*sentences, f"{divisors}{scores}."]


def _monitoring(analysis: Analysis) -> list[str]:
    fit = analysis.fit
    if fit.dataset.is_matrix:
        return []
    statistics = "Hotelling's T²"
    if analysis.n_components < analysis.model.rank or fit.saved:
        statistics += " or the squared residual Q"
    level = f"{100 * analysis.settings.confidence:g}%"
    sentences = [f"An observation was flagged when {statistics} exceeded its {level} limit."]
    if fit.new:
        sentences.append(
            f"A further {_were(fit.new.n_rows, 'observation')} projected without being fitted."
        )
    if fit.recipe.encodings:
        sentences.append("The limits came from the fitted observations' own distribution.")
    elif fit.rows.is_new.any():
        sentences.append(
            "For projected observations, the limit of T² came from the F distribution, or from "
            "cross-validation if the fitted ones were serially dependent and that gave a wider "
            "limit, and that of Q from cross-validated residuals."
        )
    if fit.rows.n_missing[fit.rows.watched].any():
        sentences.append("An observation with missing values was judged by its observed ones.")
    return sentences


def _groups(study: Study, shown: Collection[str]) -> list[str]:
    analysis, fit = study.analysis, study.analysis.fit
    sentences = [outline_sentence(Scene.of(study, "biplot"))]
    sentences += _tests(analysis)
    if found := fit.clustering:
        outcome = (
            f"into {found.count} clusters" if found.count > 1 else "and no clusters were found"
        )
        rule = " The number was the largest at which the density fell clearly between every two."
        sentences.append(
            f"Observations were grouped on {counted(found.centres.shape[1], 'component')} by "
            f"Ward's method, consolidated by k-means, {outcome}."
            + rule
            * (analysis.settings.clusters == "auto")
        )
    if "stability" in shown or study.views.options.get("stability", {}).get(STARTED):
        sentences.append(
            "Sensitivity to the scaling, the method and the choice of observations was assessed by "
            "refitting, and comparing the scores after a Procrustes rotation."
        )
    return sentences


def _tests(analysis: Analysis) -> list[str]:
    fit, columns = analysis.fit, testable_columns(analysis)
    numbers = tested_numbers(fit).keys() & columns if columns else set()
    groups = [
        it
        for it in columns
        if it not in numbers and categories(fit, it)[fit.rows.counted].dropna().unique().size > 1
    ]
    if not (tests := ["one-way ANOVA"] * bool(groups) + ["Pearson's correlation"] * bool(numbers)):
        return []
    sentences = [
        f"Components were tested against the metadata by {' or '.join(tests)}, with Benjamini and "
        "Hochberg's adjustment."
    ]
    if can_permute(fit):
        blocks = f" within {blocks_of(analysis)}" * bool(blocks_of(analysis))
        spread = ", and their spread by permuting the distances to the group means" * bool(groups)
        sentences.append(
            f"{'Groups were compared' if groups else 'The metadata were also tested'} by PERMANOVA "
            f"on the Euclidean distances of the data as fitted, with {PERMUTATIONS} "
            f"permutations{blocks}{spread}."
        )
    return sentences
