"""Lesson 6: when rows are pictures, so are the components."""

import numpy as np

from pca_core.arrays import Ints
from pca_core.errors import InputError

from ..model.fit import Fit
from ..model.labels import categories, default_colour, row_ids
from ..results.analysis import fit_scores
from ..views.options import Option
from ..views.scene import Scene
from . import basis, geometry
from .choosing import chosen_row, component_counts, given_number, row_option
from .pictures import canvas_of, picture_size, possible_sizes
from .sheet import Gallery, Picture, Sheet, Slider, SliderStop

_EIGENIMAGES, _NEIGHBOURS = 9, 5


def picture_option(scene: Scene) -> Option:
    return row_option(scene, "Picture") if picture_size(scene) else Option("row", "Picture", {})


def rebuild_a_picture(scene: Scene) -> Sheet:
    analysis, fit, model = scene.analysis, scene.fit, scene.analysis.model
    if (size := picture_size(scene)) is None:
        advice = "Choose their size above, or open" if possible_sizes(fit) else "Open"
        raise InputError(
            "This lesson is for rows that are pictures, one variable a pixel, line after line. "
            f"{advice} the handwritten digits, or upload a zip of pictures of one size."
        )
    canvas = canvas_of(fit, size)
    row, counts = chosen_row(scene), component_counts(scene)[1:]
    rebuilt = geometry.rebuilt(fit.rows.values[row], model, counts)
    nearest = geometry.nearest_rows(fit_scores(fit, int(counts[-1])), row, counts, _NEIGHBOURS)
    others = np.unique(np.concatenate(nearest))
    addresses = [canvas.picture(values) for values in (*rebuilt, *fit.rows.values[others])]
    neighbours = dict(
        zip(others.tolist(), enumerate(_captions(fit, others), len(counts)), strict=True)
    )
    pixels = size[0] * size[1]
    frames = [
        SliderStop(
            k,
            f"{k:,}",
            [f"{model.cumulative_percent[k - 1]:.1f}%", f"{k:,} for {pixels:,} pixels"],
            pictures={
                "rebuilt": (stop, f"Rebuilt from {k:,}"),
                **{f"near-{i}": neighbours[other] for i, other in enumerate(nearest[stop])},
            },
        )
        for stop, k in enumerate(counts.tolist())
    ]
    centre = basis.centre_name(analysis)
    patterns = [
        Picture(canvas.pattern(model.eigenvectors[:, a]), f"PC{a + 1} {share:.1f}%")
        for a, share in enumerate(model.explained_percent[: min(model.rank, _EIGENIMAGES)])
    ]
    own = Picture(canvas.picture(fit.rows.values[row]), _captions(fit, np.array([row]))[0])
    is_scaled = (model.scale != 1).any() or (model.column_weights != 1).any()
    note = "In an eigenimage, light pixels are positive, dark ones negative, and mid-grey is 0."
    if is_scaled:
        note += " D undoes the scaling; pictures are usually only centred."
    if aside := pixels - len(canvas.pixels):
        note += f" Pixels set aside from the fit ({aside:,}) are the same in every picture here."
    return Sheet(
        f"A picture is the {centre} plus a mix of eigenimages",
        "An eigenvector has an entry for each pixel, so it is a picture too. The scores say how "
        "much of each to add, and close scores find look-alikes.",
        rf"\hat x = c + {'D' if is_scaled else ''} (t_1 v_1 + \cdots + t_k v_k)",
        [
            Gallery("A picture and its copy", [own, Picture(name="rebuilt")]),
            Gallery(
                "Its nearest neighbours on those components",
                [Picture(name=f"near-{i}") for i in range(len(nearest[0]))],
            ),
            Gallery(
                f"The {centre} and the eigenimages",
                [Picture(canvas.picture(model.mean), f"{centre.capitalize()}, c"), *patterns],
                small=True,
            ),
        ],
        Slider(
            "k",
            "Components",
            frames,
            given_number(scene, "k", analysis.n_components),
            ("Variance kept", "Scores stored"),
            addresses,
        ),
        f"{note} {basis.caveats(analysis)}",
    )


def _captions(fit: Fit, rows: Ints) -> list[str]:
    """Each row's id, with its group unless the id already names it."""
    labels = row_ids(fit, rows)
    if (column := default_colour(fit)) is None:
        return labels
    groups = categories(fit, column)[rows].to_numpy(dtype=object, na_value="")
    return [
        label if label.startswith(f"{group}/") else f"{label} ({group})".removesuffix(" ()")
        for label, group in zip(labels, groups, strict=True)
    ]
