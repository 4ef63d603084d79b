"""A file that was named when the server started. It becomes the upload of one browser alone."""

import secrets

from pca_analysis.data.dataset import Source
from pca_core.errors import InputError

from .guards import owner_key
from .uploads import save_upload

_sources: dict[str, Source] = {}  # by the secret in their address
_owners: dict[str, str] = {}


def offer(source: Source) -> str:
    """The secret that claims the file."""
    secret = secrets.token_urlsafe(24)
    _sources[secret] = source
    return secret


def claim(secret: str) -> str:
    """An upload token for the file, if this is the first browser to bring the secret."""
    if secret not in _sources or _owners.setdefault(secret, owner_key()) != owner_key():
        raise InputError("This address opens its file in one browser only. Load the file here.")
    source = _sources[secret]
    try:
        with source.open() as file:
            return save_upload(file, source.name)
    except OSError as error:
        raise InputError(f"{source.name} cannot be opened: {error.strerror}.") from None
