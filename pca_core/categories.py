"""Categories as variables: the encoding that turns a PCA into MCA or FAMD.

Each level is a column of zeros and ones, and a category's levels stand together. `blocks` gives
each of the p columns the number of the variable that it belongs to.
"""

import numpy as np

from .arrays import Floats, Ints
from .table import weights_or_ones

PASSIVE = -2  # the code of a level that takes no part; that of a missing one is -1


def indicators(codes: Ints, shares: Floats, out: Floats) -> None:
    """Fill `out` (n x levels). A passive level counts as the average, and a missing one as NaN."""
    for level in range(len(shares)):
        out[:, level] = codes == level
    others = np.flatnonzero(codes < 0)
    out[others] = np.where(codes[others, None] == PASSIVE, shares, np.nan)


def level_shares(X: Floats, row_weights: Floats | None) -> Floats:
    """The share of the rows in each level, among those that have one."""
    weights = weights_or_ones(row_weights, len(X))
    shares = weights @ X / weights.sum()
    for j in np.flatnonzero(np.isnan(shares)):
        known = ~np.isnan(X[:, j])
        shares[j] = np.average(X[known, j], weights=weights[known])
    return np.asarray(shares)


def level_weights(shares: Floats, standardised: bool) -> Floats:
    """Column weights that give a level of share f the variance 1 - f, so rarer ones weigh more.

    A variable of L levels then holds L - 1 in all, and no more than 1 along any component.
    """
    return 1 - shares if standardised else 1 / shares


def level_centres(correlations: Floats, shares: Floats) -> Floats:
    """The mean factor score of each level's rows, from its correlations with the components."""
    return np.asarray(correlations * np.sqrt((1 - shares) / shares)[:, None])


def contrasts(X: Floats, blocks: Ints, row_weights: Floats | None) -> tuple[Floats, Ints]:
    """The table with L - 1 uncorrelated columns for L levels, and where each of them came from.

    Standardised, they have the eigenvalues of the weighted levels, and can be judged as ordinary
    variables. Each sets one level against all the commoner ones.
    """
    shares = level_shares(X, row_weights)
    order = np.lexsort([shares, blocks])
    is_alone = np.bincount(blocks)[blocks[order]] == 1
    sources = order[is_alone | (np.append(blocks[order][1:], -1) == blocks[order])]
    result, place = np.empty((len(X), len(sources)), order="F"), len(sources)
    commoner, commoner_share, block = X[:, 0], 0.0, -1
    for j, alone in zip(order[::-1], is_alone[::-1], strict=True):
        if blocks[j] != block and not alone:
            commoner, commoner_share, block = X[:, j], shares[j], blocks[j]
            continue
        place -= 1
        result[:, place] = X[:, j] if alone else X[:, j] - commoner * (shares[j] / commoner_share)
        commoner, commoner_share = commoner + X[:, j], commoner_share + shares[j]
    return result, sources
