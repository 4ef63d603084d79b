"""A questionnaire's scales: the items of each kept component, and how consistent they are."""

from dataclasses import dataclass

import numpy as np

from pca_core.arrays import Ints, Mask
from pca_core.errors import InputError
from pca_core.reliability import Reliability, cronbach, homes

from ..data.memo import derived
from ..data.notices import listed
from ..model.fit import variable_covariances
from ..preparation.kinds import KINDS
from .analysis import Analysis

_MOST_ITEMS = 1000


@dataclass(frozen=True, eq=False)
class Scale:
    component: int
    items: Ints
    reversed: Mask  # those that run against the component
    reliability: Reliability


def is_questionnaire(analysis: Analysis) -> bool:
    fit = analysis.fit
    return (
        fit.settings.kind == "questionnaire" and fit.has("covariances") and not fit.recipe.encodings
    )


@derived
def scales(analysis: Analysis) -> list[Scale]:
    """Each item belongs to the component that it loads on most."""
    fit = analysis.fit
    if (
        fit.recipe.encodings
        or len(fit.variables) > _MOST_ITEMS
        or not KINDS[fit.settings.kind].suits_rotation
    ):
        raise InputError(
            f"Reliability is for up to {_MOST_ITEMS:,} items that are scored as numbers."
        )
    loadings, found = analysis.loadings[:, : analysis.n_components], []
    own = homes(loadings)
    for component in np.unique(own).tolist():
        items = np.flatnonzero(own == component)
        turned = loadings[items, component] < 0
        signs = np.where(turned, -1, 1)
        covariance = variable_covariances(fit, tuple(items.tolist())) * np.outer(signs, signs)
        found.append(Scale(component, items, turned, cronbach(covariance)))
    return found


def reliability_sentence(analysis: Analysis) -> str:
    parts = []
    for scale in scales(analysis):
        if len(scale.items) > 1:
            turned = listed([analysis.fit.variables[j] for j in scale.items[scale.reversed]], 10)
            items = f"{len(scale.items)} items" + f", with {turned} reversed" * bool(turned)
            parts.append(
                f"{scale.reliability.alpha:.2f} for {analysis.names[scale.component]} ({items})"
            )
    return f"Cronbach's alpha is {listed(parts, 20)}." if parts else ""
