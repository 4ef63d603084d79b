"""Fit + ResultSettings -> Analysis: the components as the user wants to see them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_core.arrays import Floats, Ints
from pca_core.errors import InputError
from pca_core.model import Model
from pca_core.reliability import against_their_items
from pca_core.retention import cumulative_rule
from pca_core.rotation import ROTATIONS, Rotation, rotate

from ..data.memo import derived
from ..data.notices import counted, listed
from ..data.settings import ResultSettings, entry
from ..model.fit import Fit
from ..model.labels import variable_labels
from .conventions import CONVENTIONS, Convention, as_presented, data_stretch
from .retention import starting_components

# Plots offer at least this many components, kept or not, and scores are computed in such batches.
OFFERED = 10
# Columns that stand beside the components in tables.
_HEADINGS_BESIDE = (
    "status",
    "outlier",
    "q",
    "t_squared",
    "communality",
    "measure",
    "share",
    "label",
)


@dataclass(frozen=True, eq=False)
class Analysis:
    """The components in view are the kept ones, rotated if asked, then the next few unrotated."""

    fit: Fit
    settings: ResultSettings
    n_components: int
    convention: Convention
    model: Model  # the fit's model in the chosen convention, with the chosen signs
    rotation: Rotation | None
    flips: tuple[int, ...]  # the components whose sign is reversed, counted from 0

    @cached_property
    def kept(self) -> Model:
        return self.model.leading(self.n_components)

    @cached_property
    def in_view(self) -> Model:
        return self.model.leading(min(self.model.rank, max(self.n_components, OFFERED)))

    @cached_property
    def codes(self) -> list[str]:
        """PC1, or RC1 for a rotated component."""
        codes = principal_names(self.in_view.n_components)
        if self.rotation:
            prefix = ROTATIONS[self.settings.rotation].prefix
            codes[: self.n_components] = [f"{prefix}{j + 1}" for j in range(self.n_components)]
        return codes

    @cached_property
    def names(self) -> list[str]:
        """The codes, but for those that the user has named."""
        return self._named(self.codes)

    def unrotated_names(self, count: int) -> list[str]:
        return self._named(principal_names(count))

    def _named(self, codes: list[str]) -> list[str]:
        given = {
            code.upper(): " ".join(name.split()) for code, name in self.settings.component_names
        }
        return [given.get(code) or code for code in codes]

    @cached_property
    def variable_labels(self) -> Sequence[str]:
        """What plots and sentences call the variables."""
        return variable_labels(self.fit, self.settings.label_by)

    @property
    def kept_names(self) -> list[str]:
        return self.names[: self.n_components]

    @cached_property
    def percent(self) -> Floats:
        variances = self.in_view.eigenvalues.copy()
        if self.rotation:
            variances[: self.n_components] = self.rotation.variances
        return 100 * variances / self.model.total_variance

    @cached_property
    def loadings(self) -> Floats:
        if not self.rotation:
            return self.in_view.loadings
        return np.hstack([self.rotation.loadings, self.in_view.loadings[:, self.n_components :]])

    @cached_property
    def correlations(self) -> Floats:
        return self._rotated(self.in_view.correlations)

    @cached_property
    def variables_by_component(self) -> Ints:
        """Variables grouped by the kept component that they load on most, strongest first."""
        strength = np.abs(self.loadings[:, : self.n_components])
        return np.lexsort([-strength.max(axis=1), strength.argmax(axis=1)])

    @property
    def has_unit_scores(self) -> bool:
        return self.convention.unit_scores or self.rotation is not None

    def require_rotation(self) -> Rotation:
        if self.rotation is None:
            raise InputError(f"No rotation is on. Choose {' or '.join(ROTATIONS)} as the rotation.")
        return self.rotation

    def title(self, component: int) -> str:
        return f"{self.names[component]} ({self.percent[component]:.1f}%)"

    def signs(self, components: Sequence[int]) -> Floats:
        return _signs(self.flips, components)

    def principal_scores(self, components: Sequence[int], unit: bool = False) -> Floats:
        """Every row's unrotated scores, or factor scores with `unit`; NaN where it has none."""
        index = list(components)
        factor = self.signs(index) * data_stretch(self.convention, self.fit.model)
        if unit or self.convention.unit_scores:
            factor /= np.sqrt(self.model.eigenvalues[index])
        return fit_scores(self.fit, max(index) + 1)[:, index] * factor

    def scores(self, components: Sequence[int], unit: bool = False) -> Floats:
        """Every row's scores on the components in view."""
        if not self.rotation:
            return self.principal_scores(components, unit)
        scores = self.principal_scores(range(max(self.n_components, max(components) + 1)), True)
        return self._rotated(scores)[:, list(components)]

    def _rotated(self, columns: Floats) -> Floats:
        if not self.rotation:
            return columns
        kept, others = np.hsplit(columns, [self.n_components])
        return np.hstack([self.rotation.apply(kept), others])


def principal_names(count: int) -> list[str]:
    return [f"PC{j + 1}" for j in range(count)]


def analyse(fit: Fit, settings: ResultSettings) -> Analysis:
    convention = entry(CONVENTIONS, settings.convention, "convention")
    count = count_components(fit, settings)
    if settings.flip and max(settings.flip) > fit.model.n_components:
        existing = counted(fit.model.n_components, "component")
        raise InputError(f"Cannot flip component {max(settings.flip)} of {existing}.")
    model, chosen = as_presented(convention, fit.model), {number - 1 for number in settings.flip}
    if fit.settings.kind == "questionnaire":  # a high score is to mean much of what most items ask
        kept = model.leading(count)
        chosen ^= set(against_their_items((_rotation(kept, settings) or kept).loadings).tolist())
    if flips := tuple(sorted(chosen)):
        model = model.flipped(flips)
    if rotation := _rotation(model.leading(count), settings):
        rotation = rotation.flipped(_signs(flips, range(count)))
    if settings.label_by:
        entry(fit.dataset.annotations, settings.label_by, "annotation")
    analysis = Analysis(fit, settings, count, convention, model, rotation, flips)
    if settings.component_names:
        _check_names(analysis)
    return analysis


def _rotation(kept: Model, settings: ResultSettings) -> Rotation | None:
    if settings.rotation == "none":
        return None
    entry(ROTATIONS, settings.rotation, "rotation")
    if kept.n_components < 2:
        raise InputError("A rotation turns components into each other, so keep at least two.")
    return rotate(kept, settings.rotation)


def _check_names(analysis: Analysis) -> None:
    for code, _ in analysis.settings.component_names:
        if code.upper() not in analysis.codes:
            raise InputError(f"There is no {code} to name. Choose from {listed(analysis.codes)}.")
    for code, name in zip(analysis.codes, analysis.names, strict=True):
        is_taken = analysis.names.count(name) > 1 or re.fullmatch(r"[PRT]C\d+", name)
        if name != code and (is_taken or name in _HEADINGS_BESIDE):
            raise InputError(f"The name {name!r} is in use. Give each component its own.")


def fit_scores(fit: Fit, count: int) -> Floats:
    """Every row's scores on the first `count` components, in the fit's own signs and divisor."""
    return _projected(fit, min(fit.model.rank, -(-count // OFFERED) * OFFERED))[:, :count]


def fitted_scores(fit: Fit, count: int) -> Floats:
    scores = fit_scores(fit, count)
    return scores if fit.rows.fitted.all() else scores[fit.rows.fitted]


@derived
def _projected(fit: Fit, count: int) -> Floats:
    # Column-major, because every use picks whole components.
    return np.asfortranarray(fit.model.leading(count).project(fit.rows.values))


def _signs(flips: Sequence[int], components: Sequence[int]) -> Floats:
    return np.array([-1.0 if j in flips else 1.0 for j in components])


def count_components(fit: Fit, settings: ResultSettings) -> int:
    rank = fit.model.rank
    if settings.components is None and settings.variance is not None:
        return min(rank, cumulative_rule(fit.model, settings.variance))
    if settings.components is None:
        return starting_components(fit)
    if settings.components > rank:
        shape = counted(len(fit.variables), "variable")
        if fit.model.n_rows:
            shape = f"{counted(fit.model.n_rows, 'row')} of {shape}"
        raise InputError(
            f"You asked for {settings.components:,} components, but this fit of {shape} has only "
            f"{rank:,}. Choose a number from 1 to {rank:,}."
        )
    return settings.components
