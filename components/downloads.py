"""The route that answers a browser's state with one of its exports."""

from contextlib import ExitStack
from tempfile import TemporaryFile
from urllib.parse import quote

from flask import Blueprint, Response, request, send_file

from pca_analysis.exports import download, figure_download, table_download

from .editor import edited_plots
from .state import answering, study_of

routes = Blueprint("downloads", __name__)


@routes.post("/download")
def _download() -> Response:
    """With `?table=NAME`, `?figure=EXTENSION` for the editor's, or `?export=EXTENSION`."""
    with ExitStack() as on_failure, answering(request.get_json()) as state:
        file = on_failure.enter_context(TemporaryFile())
        study = study_of(state)
        asked = request.args
        if table := asked.get("table"):
            name = table_download(study, table, file, asked.get("as", ".csv"), "selected" in asked)
        elif extension := asked.get("figure"):
            plots = [] if "all" in asked else edited_plots(state)
            name = figure_download(study, plots, extension, file)
        else:
            name = download(study, asked.get("export", ""), file)
        on_failure.pop_all()  # the response closes the file
    file.seek(0)
    response = send_file(file, "application/octet-stream")
    response.headers["File-Name"] = quote(name)
    return response
