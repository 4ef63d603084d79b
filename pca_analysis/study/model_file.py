"""The model file: all that it takes to score new rows, and no rows. See docs/formats.md."""

import math
from typing import Annotated, BinaryIO

import msgspec
import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from pca_core.errors import InputError
from pca_core.model import Model
from pca_core.scaling import SCALINGS

from ..data.dataset import Source
from ..data.settings import ResultSettings
from ..model.fit import ControlLimits, Limit, SavedModel
from ..model.fitting import with_categories
from ..preparation.kinds import KINDS
from ..preparation.recipe import Recipe
from ..reading.size import check_bytes
from ..results.analysis import Analysis
from ..results.outliers import fitted_persistence, limits_for
from .documents import Header, decode_document, format_name

VERSION = 2

_KIND = "model"
_BYTES_LOOKED_AT = 1024
_LENGTH_TOLERANCE = 1e-6
_OF_THE_TABLE = dict.fromkeys(("variance", "label_by", "blocks", "clusters"))  # not of the model

Positive = Annotated[float, Meta(gt=0)]
NotNegative = Annotated[float, Meta(ge=0)]


class _StoredLimit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    value: NotNegative | None
    formula: str


class _ModelFile(Header, frozen=True, forbid_unknown_fields=True):
    """JSON has no NaN or infinity, so every number that decodes is finite."""

    recipe: Recipe
    result: ResultSettings
    method: str
    scaling: str
    n_rows: Annotated[int, Meta(ge=2)]
    mean: list[float]
    scale: list[Positive]
    column_weights: list[Positive]
    variances: list[NotNegative]
    total_variance: Positive
    eigenvalues: list[NotNegative]
    eigenvectors: list[list[float]]  # one list a component
    t_squared_limit: _StoredLimit
    q_limit: _StoredLimit
    persistence: Annotated[float, Meta(ge=1)] | None = None

    def __post_init__(self) -> None:
        variables, kept = self.recipe.variables, self.result.components
        by_variable = self.mean, self.scale, self.column_weights, self.variances, *self.eigenvectors
        if any(len(values) != len(variables) for values in by_variable):
            raise ValueError(f"a list does not fit its {len(variables):,} variables")
        if len(set(variables) & set(self.recipe.candidates)) != len(variables):
            raise ValueError("its variables are not those of its preparation")
        if len(self.eigenvalues) != len(self.eigenvectors):
            raise ValueError("its eigenvalues and eigenvectors differ in number")
        if self.eigenvalues != sorted(self.eigenvalues, reverse=True):
            raise ValueError("its eigenvalues are out of order")
        if kept is None or kept > np.count_nonzero(self.eigenvalues):
            raise ValueError("it lacks the components that it keeps")
        if any(abs(math.hypot(*vector) - 1) > _LENGTH_TOLERANCE for vector in self.eigenvectors):
            raise ValueError("an eigenvector is not of unit length")
        if self.recipe.kind not in KINDS:
            raise ValueError(f"there is no kind named {self.recipe.kind!r}")
        if self.scaling not in SCALINGS:
            raise ValueError(f"there is no scaling named {self.scaling!r}")


def write_model(analysis: Analysis, file: BinaryIO) -> None:
    fit = analysis.fit
    model, limits = fit.model.completing(analysis.n_components), limits_for(analysis, new_rows=True)
    assert model.n_rows is not None
    flips = tuple(number for number in analysis.settings.flip if number <= model.n_components)
    document = _ModelFile(
        format_name(_KIND),
        VERSION,
        fit.recipe,
        replace(analysis.settings, components=analysis.n_components, flip=flips, **_OF_THE_TABLE),
        model.method,
        model.scaling,
        int(model.n_rows),
        model.mean.tolist(),
        model.scale.tolist(),
        model.column_weights.tolist(),
        model.variances.tolist(),
        float(model.total_variance),
        model.eigenvalues.tolist(),
        model.eigenvectors.T.tolist(),
        _stored(limits.t_squared),
        _stored(limits.q),
        fitted_persistence(analysis),
    )
    file.write(msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n")


def is_model(source: Source) -> bool:
    with source.path.open("rb") as file:
        start = file.read(_BYTES_LOOKED_AT).lstrip()
    return start.startswith(b"{") and format_name(_KIND).encode() in start


def read_model(source: Source) -> SavedModel:
    try:
        check_bytes(source.path.stat().st_size)
        text = source.path.read_bytes()
    except OSError as error:
        raise InputError(f"{source.name} cannot be opened: {error.strerror}.") from None
    stored = decode_document(text, _ModelFile, _KIND, VERSION, source.name)
    model = Model(
        eigenvalues=np.array(stored.eigenvalues),
        eigenvectors=np.array(stored.eigenvectors).T,
        mean=np.array(stored.mean),
        scale=np.array(stored.scale),
        column_weights=np.array(stored.column_weights),
        variances=np.array(stored.variances),
        total_variance=stored.total_variance,
        n_rows=stored.n_rows,
        scaling=stored.scaling,
        method=stored.method,
    )
    model = with_categories(model, stored.recipe)
    limits = ControlLimits(_restored(stored.t_squared_limit), _restored(stored.q_limit))
    return SavedModel(stored.recipe, model, stored.result, limits, stored.persistence)


def _stored(limit: Limit) -> _StoredLimit:
    return _StoredLimit(None if math.isnan(limit.value) else float(limit.value), limit.formula)


def _restored(limit: _StoredLimit) -> Limit:
    return Limit(math.nan if limit.value is None else limit.value, limit.formula)
