"""Writes conventions.json: one table's PCA by four tools, each with its own signs and divisors.

Needs R (FactoMineR, psych, jsonlite) and scikit-learn. Matrices have a column for each component.
"""

import json
import subprocess
from pathlib import Path

import numpy as np
import sklearn
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

here = Path(__file__).parent
reference = json.loads(subprocess.check_output(["Rscript", here / "conventions.R"]))
reference["versions"]["scikit-learn"] = sklearn.__version__
for scaling in ("standardize", "center"):
    scaled = StandardScaler(with_std=scaling == "standardize").fit_transform(reference["data"])
    pca = PCA(svd_solver="full").fit(scaled)
    reference[scaling]["sklearn"] = {
        "eigenvalues": pca.explained_variance_.tolist(),
        "eigenvectors": pca.components_.T.tolist(),
        "loadings": (pca.components_.T * np.sqrt(pca.explained_variance_)).tolist(),
        "scores": pca.transform(scaled).tolist(),
    }
(here / "conventions.json").write_text(json.dumps(reference) + "\n")
