import numpy as np
import pytest

from pca_core.adequacy import bartlett_statistic, kaiser_meyer_olkin
from pca_core.errors import InputError
from tests.core.simulated import CARS, REFERENCE, questionnaire


def test_agrees_with_psych():
    adequacy = kaiser_meyer_olkin(np.corrcoef(CARS.T))
    assert adequacy.overall == pytest.approx(REFERENCE["kmo"])
    assert adequacy.by_variable == pytest.approx(REFERENCE["kmo_by_variable"])
    sphericity = bartlett_statistic(np.corrcoef(CARS.T), len(CARS))
    assert sphericity.statistic == pytest.approx(REFERENCE["bartlett"]["chisq"])
    assert sphericity.degrees_of_freedom == REFERENCE["bartlett"]["df"]


def test_questionnaire(shared_files):
    correlation = np.corrcoef(questionnaire(shared_files).T)
    assert kaiser_meyer_olkin(correlation).overall == pytest.approx(0.848645, abs=1e-6)
    assert bartlett_statistic(correlation, 2436).statistic == pytest.approx(18146.07, abs=0.01)


def test_says_why_it_does_not_apply(table_b):
    dependent = np.corrcoef(np.column_stack([table_b, table_b[:, 0] + table_b[:, 1]]).T)
    for correlation, reason in [
        (dependent, "exact combinations"),
        (np.eye(1), "at least 2"),
        (np.eye(3), "no two variables"),
        (np.full((2, 2), np.nan), "does not vary"),
    ]:
        with pytest.raises(InputError, match=reason):
            kaiser_meyer_olkin(correlation)
    for n_rows, reason in (6, "exact combinations"), (4, "more rows"), (None, "number of rows"):
        with pytest.raises(InputError, match=reason):
            bartlett_statistic(dependent, n_rows)
