"""How other tools present the same fit: the usual answer to "why do my numbers differ?"."""

from dataclasses import dataclass, replace

from pca_core.model import Model


@dataclass(frozen=True)
class Convention:
    label: str
    help: str
    standardises_with_n: bool = False
    variances_with_n: bool = False
    unit_scores: bool = False


CONVENTIONS = {
    "prcomp": Convention(
        "R prcomp, MATLAB",
        "Variances divide by n − 1, and unrotated scores have their eigenvalue as variance.",
    ),
    "factominer": Convention(
        "FactoMineR, prince",
        "Variances divide by n: standardised scores are √(n/(n − 1)) times larger than prcomp's, "
        "and unstandardised eigenvalues (n − 1)/n times as large.",
        standardises_with_n=True,
        variances_with_n=True,
    ),
    "sklearn": Convention(
        "scikit-learn",
        "StandardScaler divides by n but PCA by n − 1: standardised eigenvalues are n/(n − 1) "
        "times larger than prcomp's, and scores larger by the root of that.",
        standardises_with_n=True,
    ),
    "spss": Convention(
        "SPSS, psych, jamovi",
        "Components are described by their loadings, and every score has variance 1. Signs may "
        "still differ, and any can be flipped.",
        unit_scores=True,
    ),
}


def data_stretch(convention: Convention, model: Model) -> float:
    """How much larger the tool's scaled data, and so its scores, are than ours."""
    if convention.standardises_with_n and model.scaling == "standardize":
        return float(_n_over_n_minus_one(model) ** 0.5)
    return 1.0


def variance_stretch(convention: Convention, model: Model) -> float:
    divisor = _n_over_n_minus_one(model) if convention.variances_with_n else 1.0
    return data_stretch(convention, model) ** 2 / divisor


def as_presented(convention: Convention, model: Model) -> Model:
    """The model with the tool's eigenvalues and scale, from which its other numbers follow."""
    stretch = variance_stretch(convention, model)
    return replace(
        model,
        scale=model.scale / data_stretch(convention, model),
        eigenvalues=model.eigenvalues * stretch,
        variances=model.variances * stretch,
        total_variance=model.total_variance * stretch,
    )


def _n_over_n_minus_one(model: Model) -> float:
    return model.n_rows / (model.n_rows - 1) if model.n_rows else 1.0
