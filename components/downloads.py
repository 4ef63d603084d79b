"""The route that answers a browser's state with one of its exports."""

from tempfile import TemporaryFile
from urllib.parse import quote

from flask import Blueprint, Response, request, send_file

from pca_analysis.exports import download, table_download

from .state import answering, study_of

routes = Blueprint("downloads", __name__)


@routes.post("/download")
def _download() -> Response:
    """With `?table=NAME` for a CSV, or `?export=EXTENSION`."""
    file = TemporaryFile()  # noqa: SIM115 - the response closes it
    with answering(request.get_json()) as state:
        study = study_of(state)
        if table := request.args.get("table"):
            name = table_download(study, table, file)
        else:
            name = download(study, request.args.get("export", ""), file)
    file.seek(0)
    response = send_file(file, "application/octet-stream")
    response.headers["File-Name"] = quote(name)
    return response
