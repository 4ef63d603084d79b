"""Principal component analysis on numpy alone: arrays in, frozen records out."""

from .errors import InputError
from .fitting import fit, fit_covariance, fit_model
from .model import FittedModel, Model

__all__ = ["FittedModel", "InputError", "Model", "fit", "fit_covariance", "fit_model"]
