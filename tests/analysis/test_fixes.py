"""Every fix that a notice offers does what its label says, nothing more, and only once."""

import re

import numpy as np
import pandas as pd

from pca_analysis.study.revision import revise
from tests.studies import factors, study


def messy_table(rng):
    n, p = rng.integers(40, 120), rng.integers(5, 9)
    frame = factors(n, p, seed=rng.integers(1000), strengths=rng.choice([0, 3], 2))
    frame = (np.exp(frame / frame.std() * 1.3) if rng.random() < 0.4 else frame + 50).round(3)
    frame = frame.mask(rng.random((n, p)) < rng.choice([0, 0.004, 0.08]))
    if rng.random() < 0.5:
        frame["rare"] = np.where(rng.random(n) < 0.15, rng.lognormal(size=n), np.nan)
    if rng.random() < 0.3:
        frame.iloc[5] *= 40
    if rng.random() < 0.25:
        frame.loc[[1, 2, 3], "v2"] = 9999
        frame["depth"] = np.r_[9999, rng.integers(5000, 15_000, n - 1)]
    return frame


def state(result):
    fit = result.analysis.fit
    return {
        "rows": set(np.flatnonzero(fit.rows.fitted).tolist()),
        "variables": set(fit.variables),
        "steps": [step.name for step in fit.recipe.preparation.steps],
        "scaling": fit.model.scaling,
        "missing": set(map(tuple, np.argwhere(np.isnan(fit.dataset.numbers)).tolist())),
    }


def promised(label, text, before, frame):
    """What the label says will change. None leaves open which rows Automatic then leaves out."""
    now = state(before)
    cells = frame[sorted(now["variables"])]
    match label.split():
        case ["Leave", *_]:
            filled = int(re.search(r"in (\d+) row", text)[1])
            complete = set(cells.dropna().index)
            assert len(now["rows"] - complete) == filled
            return {"rows": complete}
        case ["Fill", *_]:
            return {"rows": set(cells.dropna(how="all").index)}
        case ["Take", "logs"]:
            return {"steps": ["log"]}
        case ["Use", "anyway"]:
            return {"variables": now["variables"] | {"rare"}, "rows": None}
        case ["Exclude", "it"]:
            return {"rows": now["rows"] - {int(re.match(r"Row (\d+)", text)[1]) - 1}}
        case ["Treat", "9999", *_]:
            return {"missing": now["missing"] | {(1, 1), (2, 1), (3, 1)}, "rows": None}
        case ["Standardise"]:
            return {"scaling": "standardize"}
        case ["Keep" | "Rotate", *_]:
            return {}
    raise AssertionError(f"Say what {label!r} promises.")


def test_each_fix_keeps_its_promise(tmp_path):
    rng, tried = np.random.default_rng(0), []
    for _ in range(40):
        frame = messy_table(rng)
        before = study(tmp_path, frame, scaling=rng.choice(["standardize", "center"]).item())
        for notice in before.notices:
            for fix in notice.fixes:
                after = revise(before, before.inputs, fix.changes)
                expected = state(before) | promised(fix.label, notice.text, before, frame)
                settled = {key: value for key, value in expected.items() if value is not None}
                assert {key: state(after)[key] for key in settled} == settled, fix.label
                assert revise(after, after.inputs, fix.changes).settings == after.settings
                tried.append(" ".join(fix.label.split()[:2]))
    assert pd.Series(tried).nunique() >= 8
