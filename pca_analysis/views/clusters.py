"""The clusters' tree, and the evidence for each number of them."""

import numpy as np

from pca_core.clusters import clear_gaps, nearest
from pca_core.errors import InputError

from ..preparation.made_columns import CLUSTER, made_name
from ..results.clusters import cluster_verdict, clustering, has_clusters
from . import marks, theme
from .chart import chart
from .scene import Drawing, Scene

_MOST_BRANCHES = 60


def cluster_tree(scene: Scene) -> Drawing:
    """The top of the tree. A branch below the cut has the colour of its cluster."""
    found = clustering(scene.analysis)
    tree, m = found.tree, len(found.tree.leaves)
    first = max(m - max(_MOST_BRANCHES, found.count), 0)  # the lowest merge that is drawn
    tips, waiting = [], [2 * m - 2]
    while waiting:
        node = waiting.pop()
        if node >= m + first:
            waiting += tree.merges[node - m].tolist()
        else:
            tips.append(node)
    places = {node: (float(place), 0.0) for place, node in enumerate(tips)}
    tops, homes = tree.cut(found.count), nearest(tree.leaves, found.centres)
    leaf_of = list(range(m))
    for pair in tree.merges.tolist():
        leaf_of.append(leaf_of[pair[0]])
    paths: dict[int, list[tuple[float, float]]] = {}
    for done in range(first, m - 1):
        (x0, y0), (x1, y1) = (places[node] for node in tree.merges[done].tolist())
        height = float(np.sqrt(2 * tree.heights[done]))
        places[m + done] = (x0 + x1) / 2, height
        is_within = done < m - found.count and found.count > 1
        code = (
            int(np.bincount(homes[tops == tops[leaf_of[m + done]]]).argmax()) if is_within else -1
        )
        paths.setdefault(code, []).extend(
            [(x0, y0), (x0, height), (x1, height), (x1, y1), (np.nan, np.nan)]
        )
    styles = (
        scene.styles(made_name(scene.fit.dataset, CLUSTER)) if has_clusters(scene.analysis) else []
    )
    traces = []
    for code, path in sorted(paths.items()):
        x, y = np.array(path).T
        look = (
            (styles[code].colour, styles[code].name) if styles and code >= 0 else (theme.MUTED, "")
        )
        traces.append(marks.line(x, y, look[0], 1.3, name=look[1]))
    plot = chart(
        traces,
        xaxis=theme.label_axis([]),
        yaxis=theme.axis("Ward's distance", rangemode="tozero"),
        legend=theme.LEGEND_BELOW | {"title": {"text": "Cluster" * bool(styles)}},
        **theme.FIXED,
    )
    note = (
        f"The top {len(tips)} branches. " * bool(first)
        + "K-means then moves rows to their nearest centre."
    )
    return Drawing(plot, note, answer=cluster_verdict(found))


def cluster_evidence(scene: Scene) -> Drawing:
    found = clustering(scene.analysis)
    if not len(found.evidence):
        raise InputError("There are too few rows to look for gaps.")
    counts, needed = np.arange(len(found.evidence)) + 2, clear_gaps(found.evidence)
    hover = {"hovertemplate": "%{x} clusters: %{y:.1f}<extra></extra>"}
    colours = np.where(found.evidence >= needed, theme.ACCENT, theme.FAINT)
    steps = np.add.outer(counts, [-0.5, 0.5]).ravel()
    plot = chart(
        [
            marks.bars(counts, found.evidence, colours, showlegend=False, **hover),
            marks.line(steps, needed.repeat(2), theme.ALARM, dash="dot", name="Chance"),
        ],
        xaxis=theme.axis("Number of clusters", dtick=1, showgrid=False),
        yaxis=theme.axis("Evidence for gaps (standard errors)", rangemode="tozero"),
        **theme.FIXED,
    )
    return Drawing(plot, "Automatic takes the most clusters whose bar passes the line.")
