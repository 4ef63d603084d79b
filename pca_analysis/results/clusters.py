"""Clusters of the rows on the kept components, and what sets each one apart."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pca_core import clusters
from pca_core.arrays import Floats, Ints
from pca_core.errors import InputError
from pca_core.groups import GroupProfiles, group_profiles
from pca_core.table import weights_or_ones

from ..data.memo import derived
from ..data.notices import Notice, counted, listed
from ..data.settings import ResultSettings
from ..model.fit import Clustering, Fit
from ..model.labels import categories, group_columns, row_ids
from ..preparation.made_columns import CLUSTER, made_name, with_groups
from ..preparation.status import only_rows
from .analysis import Analysis, analyse, fit_scores

_NAMED = 3
_NOTABLE = 0.3  # standard deviations from the mean of all rows


def has_clusters(analysis: Analysis) -> bool:
    return bool(analysis.fit.clustering and analysis.fit.clustering.count > 1)


def clustering(analysis: Analysis) -> Clustering:
    """The one that was asked for, or else the automatic one."""
    analysis.fit.require("fitted rows")
    return analysis.fit.clustering or find_clusters(analysis.fit, analysis.n_components, "auto")


@derived
def find_clusters(fit: Fit, n_components: int, wanted: int | str) -> Clustering:
    """Rows outside the fit join their nearest cluster. A rotation does not change distances."""
    fit.require("fitted rows")
    scores = fit_scores(fit, n_components)
    points, weights, tree, evidence = _tree(fit, n_components)
    count = wanted if isinstance(wanted, int) else clusters.clear_count(evidence)
    if count > (distinct := 1 + int(np.count_nonzero(tree.heights > 1e-20 * tree.heights[-1]))):
        raise InputError(f"{counted(distinct, 'distinct row')} cannot make {count} clusters.")
    centres = clusters.k_means(points, weights, tree.centres(count))
    centres = centres[np.argsort(centres[:, 0], kind="stable")]
    codes = np.where(fit.rows.scored, clusters.nearest(np.nan_to_num(scores), centres), -1)
    distances = np.linalg.norm(scores - centres[codes], axis=1)
    return Clustering(codes, distances, centres, tree, evidence)


@derived
def _tree(fit: Fit, n_components: int) -> tuple[Floats, Floats, clusters.Tree, Floats]:
    points = np.ascontiguousarray(only_rows(fit_scores(fit, n_components), fit.rows.counted))
    weights = weights_or_ones(fit.rows.counted_weights, len(points))
    tree = clusters.ward_tree(points, weights / weights.mean())
    # Between the few values of a yes/no or a rating there are gaps whatever the rows are like.
    model = fit.model.leading(n_components)
    steps = clusters.coarse_steps(only_rows(fit.rows.values, fit.rows.counted))
    reaches = model.scaled(model.mean + steps[None]).T * model.eigenvectors
    blurred = clusters.dithered(points, reaches[steps > 0])
    return points, weights, tree, clusters.gap_evidence(blurred, weights, tree)


def with_clusters(fit: Fit, found: Clustering) -> Fit:
    """With a column of them, which colours the plots unless another is chosen."""
    if found.count < 2:
        return replace(
            fit, clustering=found, notices=(*fit.notices, Notice(cluster_verdict(found)))
        )
    name, n = made_name(fit.dataset, CLUSTER), fit.dataset.n_rows
    groups = pd.Categorical.from_codes(
        found.codes, pd.Index(range(1, found.count + 1)).astype("str")
    )
    return replace(
        fit,
        dataset=with_groups(fit.dataset, name, groups[:n], is_drawn=True),
        new=fit.new and with_groups(fit.new, name, groups[n:], is_drawn=True),
        roles={name: "group", **fit.roles},
        clustering=found,
    )


def cluster_verdict(found: Clustering) -> str:
    clear, on = (
        clusters.clear_count(found.evidence),
        f"on {counted(found.centres.shape[1], 'component')}",
    )
    if found.count == 1:
        few = " Each would need six rows or more to show." * (len(found.tree.leaves) < 30)
        return (
            f"There are no clear clusters {on}: the rows do not thin out between any groups.{few}"
        )
    if found.count - 2 in np.flatnonzero(found.evidence >= clusters.clear_gaps(found.evidence)):
        return f"{found.count} clusters stand apart {on}, with a clear gap between every two."
    better = f"{clear} would be" if clear > 1 else "no other number is either"
    return f"These {found.count} clusters {on} are not all parted by clear gaps; {better}."


@dataclass(frozen=True, eq=False)
class Profiles:
    """Clusters x the variables, and then the levels of every other column of groups."""

    names: list[str]
    labels: list[str]
    n_variables: int
    numbers: GroupProfiles
    sizes: Ints
    typical: list[list[str]]  # the ids of the rows nearest to each centre

    def notable(self, cluster: int) -> dict[str, str]:
        differences = np.nan_to_num(self.numbers.differences[cluster])
        order = np.argsort(-np.abs(differences), kind="stable")
        order = order[np.abs(differences[order]) >= _NOTABLE]
        is_level, is_high = order >= self.n_variables, differences[order] > 0
        kinds = {
            "high in": ~is_level & is_high,
            "low in": ~is_level & ~is_high,
            "often": is_level & is_high,
        }
        return {
            word: listed([self.labels[j] for j in order[own][:_NAMED]])
            for word, own in kinds.items()
        }


@derived
def profiles(analysis: Analysis) -> Profiles:
    fit, found = analysis.fit, clustering(analysis)
    if fit.clustered:
        return profiles(analyse(fit.clustered, ResultSettings(label_by=analysis.settings.label_by)))
    rows, weights = fit.rows.counted, fit.rows.counted_weights
    codes, names, levels = found.codes[rows], list(fit.variables), []
    for column in group_columns(fit):
        if fit.roles[column] == "group" and column not in fit.dataset.drawn:
            groups = categories(fit, column)
            own = groups.codes[rows][:, None]
            levels.append(np.where(own < 0, np.nan, own == np.arange(len(groups.categories))))
            names += [f"{column}: {level}" for level in groups.categories]
    parts = [
        group_profiles(it, codes, found.count, weights)
        for it in (only_rows(fit.rows.observed, rows), *levels)
    ]
    numbers = GroupProfiles(
        *(np.hstack(it) for it in zip(*(vars(part).values() for part in parts), strict=True))
    )
    members = [np.flatnonzero(rows & (found.codes == code)) for code in range(found.count)]
    typical = [row_ids(fit, own[np.argsort(found.distances[own])[:_NAMED]]) for own in members]
    labels = [*analysis.variable_labels, *names[len(fit.variables) :]]
    return Profiles(
        names,
        labels,
        fit.recipe.levels.start,
        numbers,
        np.array([len(it) for it in members]),
        typical,
    )
