"""Every pair of options keeps the identities and draws every view, or is refused with a reason."""

from itertools import combinations

import msgspec
import numpy as np
import pytest
from pytest import approx

from pca_analysis.tables import TABLES, build_table
from pca_analysis.views import VIEWS
from pca_analysis.views.scene import Scene
from pca_core.errors import InputError
from tests.studies import factors, study

OPTIONS = {
    "weights": {"roles": [("w", "weight")]},
    "column weights": {"column_weights": [("v1", 4), ("v2", 0.5)]},
    "gaps": {"missing": "iterative"},
    "truncated": {"method": "truncated", "leading": 5},
    "robust": {"method": "robust"},
    "varimax": {"rotation": "varimax"},
    "promax": {"rotation": "promax"},
    "wide": {},
    "centred": {"scaling": "center"},
    "excluded": {"exclude": [2, 5]},
    "factominer": {"convention": "factominer"},
    "new rows": {},
}
PAIRS = [
    pair
    for pair in combinations(OPTIONS, 2)
    if not OPTIONS[pair[0]].keys() & OPTIONS[pair[1]].keys()
]
REFUSED = {("weights", "robust"): "weight"}
NEEDS_MORE = {"loading-lines", "raw-spectra", "prepared-spectra", "missing-cells"}
SLOW = {"stability", "bootstrap-eigenvalues", "bootstrap-loadings"}


def study_with(folder, pair):
    frame = factors(*((25, 40) if "wide" in pair else (60, 8)), strengths=(4, 3, 2))
    new = frame.iloc[:4] + 0.5 if "new rows" in pair else None
    if "gaps" in pair:
        frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.05)
    if "weights" in pair:
        frame["w"] = np.random.default_rng(2).uniform(0.5, 2, len(frame))
    frame["kind"] = np.resize(["x", "y", "z"], len(frame))
    return study(folder, frame, new_rows=new, components=3, **OPTIONS[pair[0]], **OPTIONS[pair[1]])


@pytest.mark.parametrize("pair", PAIRS, ids=" + ".join)
def test_pair(tmp_path, pair):
    if pair in REFUSED:
        with pytest.raises(InputError, match=REFUSED[pair]):
            study_with(tmp_path, pair)
        return
    analysis = study_with(tmp_path, pair).analysis
    fit, kept = analysis.fit, analysis.kept
    assert kept.eigenvectors.T @ kept.eigenvectors == approx(np.eye(3), abs=1e-8)

    # Scores times loadings give back the kept part of the data, however they are rotated.
    scaled = kept.scaled(fit.rows.values)
    rebuilt = analysis.scores(range(3), unit=True) @ analysis.loadings[:, :3].T
    assert rebuilt == approx(scaled @ kept.eigenvectors @ kept.eigenvectors.T, abs=1e-7)
    assert analysis.percent[:3].sum() == approx(kept.cumulative_percent[-1])

    if not {"robust", "gaps"} & set(pair):  # test_missing_values.py has what holds with gaps
        weights = np.ones(fit.rows.fitted.sum()) if fit.rows.weights is None else fit.rows.weights
        weights = weights / weights.mean()
        scores = analysis.principal_scores(range(3))[fit.rows.fitted]
        divisor = len(scores) - ("factominer" not in pair)
        assert (scores.T * weights) @ scores / divisor == approx(
            np.diag(kept.eigenvalues), abs=1e-7
        )
        both = np.cov(
            fit.rows.training, analysis.scores(range(3))[fit.rows.fitted], False, aweights=weights
        )
        deviations = np.sqrt(np.diag(both))
        correlations = (both / np.outer(deviations, deviations))[:-3, -3:]
        assert analysis.correlations[:, :3] == approx(correlations, abs=1e-7)

    for name in VIEWS.keys() - NEEDS_MORE - SLOW:
        drawing = VIEWS[name].draw(Scene(analysis, selection=np.arange(6, 12)))
        assert msgspec.json.decode(msgspec.json.encode(drawing.figure))["data"], name
    refused = {"supplementary", "levels", "column-contributions"} | (
        {"adequacy"} if "wide" in pair else set()
    )
    if "weights" in pair:
        refused |= {"group-tests", "pairwise-tests"}
    if not analysis.rotation:
        refused |= {"rotated-loadings", "rotated-scores", "rotated-correlations"}
    if pair[0] in ("weights", "gaps", "robust", "varimax"):
        assert build_table(analysis, "stability")["agreement"].between(0.5, 1).all()
    for name in TABLES.keys() - SLOW:
        if name in refused:
            with pytest.raises(InputError):
                build_table(analysis, name)
        else:
            assert len(build_table(analysis, name).columns), name
