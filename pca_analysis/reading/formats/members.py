"""The files of a zip as samples: their order, their ids, and their folders as groups."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import pandas as pd

from ..table import categorical


def natural_order(name: str) -> list[str]:
    """s2 before s10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def member_labels(names: Sequence[str], id_column: str) -> dict[str, pd.Categorical]:
    """Each file's path below the folder that all share, and its own folder if there are any."""
    paths = [PurePosixPath(name.lstrip("/")) for name in names]
    tops = (top for top in paths[0].parents if all(top in path.parents for path in paths))
    shared = len(next(tops).parts)
    text = {id_column: categorical(["/".join(path.parts[shared:]) for path in paths])}
    folders = categorical(["/".join(path.parts[shared:-1]) for path in paths])
    return text | {"folder": folders} if len(folders.categories) else text
