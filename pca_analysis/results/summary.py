"""The finding in words."""

from pca_core.scaling import SCALINGS

from ..data.notices import counted, listed
from ..data.roles import first_with_role
from ..model.labels import row_name
from ..preparation.kinds import KINDS, MEASUREMENTS
from ..preparation.steps import STEPS
from .analysis import Analysis
from .outliers import chance_rate, diagnose, find_change

_NUMBER_WORDS = ("One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten")


def finding(analysis: Analysis) -> str:
    """'36 rows, 7 variables, standardised. Two components hold 89.7% of the variance.'"""
    count = analysis.n_components
    number = _NUMBER_WORDS[count - 1] if count <= len(_NUMBER_WORDS) else str(count)
    hold = "component holds" if count == 1 else "components hold"
    percent = analysis.kept.cumulative_percent[-1]
    return f"{_what_was_fitted(analysis)}. {number} {hold} {percent:.1f}% of the variance."


def alarm_count(analysis: Analysis) -> str:
    """How many rows pass a limit, beside how many would by chance; of the new rows if any."""
    fit = analysis.fit
    noun = "new row" if fit.rows.is_new.any() else "fitted row"
    total, flagged = (
        int(fit.rows.watched.sum()),
        int(diagnose(analysis).outlier[fit.rows.watched].sum()),
    )
    expected = chance_rate(analysis) * total
    text = (
        f"{flagged:,} of {counted(total, noun)} {'is' if flagged == 1 else 'are'} beyond a "
        f"{100 * analysis.settings.confidence:g}% limit; chance alone would flag about "
        f"{expected:,.{0 if expected >= 2 else 1}f}."
    )
    if change := find_change(analysis):
        start, end = (row_name(fit, row, True) for row in (change.start, change.stop - 1))
        until = "from there on" if not fit.rows.watched[change.stop :].any() else f"up to {end}"
        text += (
            f" A change begins at {start}: {change.rate:.0%} of the rows {until} are beyond a "
            f"limit, against {change.usual_rate:.0%} of the others."
        )
    return text


def _what_was_fitted(analysis: Analysis) -> str:
    fit, recipe = analysis.fit, analysis.fit.recipe
    variables = counted(len(recipe.columns), "variable")
    if recipe.encodings:
        variables += (
            f" ({len(recipe.encodings):,} of them" if recipe.preparation.outputs else " (all"
        )
        variables += " categorical)"
    parts = [counted(int(fit.rows.fitted.sum()), "row"), variables]
    if fit.saved:
        parts = [f"A saved model of {counted(fit.model.n_rows or 0, 'row')}", variables]
    elif fit.dataset.is_matrix:
        parts = [f"A matrix of {variables}"]
    done = [STEPS[step.name].adjective for step in recipe.preparation.steps]
    if centring := recipe.preparation.centring:
        done.append(f"centred within {centring.column}")
    if recipe.preparation.outputs and not (centring and fit.model.scaling == "center"):
        done.append(SCALINGS[fit.model.scaling].adjective)
    treated = f"treated as {KINDS[recipe.kind].noun}: " * (recipe.kind != MEASUREMENTS)
    parts += [treated + listed(done, len(done))] if done else []
    if fit.rows.weights is not None:
        parts.append(f"weighted by {first_with_role(fit.roles, 'weight')}")
    if analysis.rotation:
        parts.append(f"rotated by {analysis.settings.rotation}")
    if fit.model.method == "robust":
        parts.append("robust fit")
    return ", ".join(parts)
