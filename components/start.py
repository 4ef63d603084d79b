"""The start screen: a drop zone and the examples."""

from dash import html
from dash.development.base_component import Component

from pca_analysis.data.limits import limits
from pca_analysis.examples import EXAMPLES, Example

from .controls import action, button


def start_screen(model_name: str | None) -> list[Component]:
    """With a `model_name`, a saved model is waiting for the rows that it should score."""
    invitation = (
        f"Drop the rows to score against {model_name}" if model_name else "Drop a table here"
    )
    formats = (
        "CSV, Excel, SPSS, Stata, SAS, R, MATLAB, Parquet and more, or a saved project or model; "
        f"up to {limits().max_upload_mb:,g} MB."
    )
    return [
        html.H1("PCA Workbench"),
        html.P(
            "See the main patterns in a table of numbers, and whether to trust them.",
            className="lead",
        ),
        html.Div(
            [
                html.P(invitation, className="invitation"),
                html.P(
                    [action("Choose a file", "choose", "data", "button primary"), " or paste cells"]
                ),
                html.P(formats, className="help"),
            ],
            className="drop-zone",
        ),
        html.H2("Or start with an example"),
        html.Div([_example_card(*item) for item in EXAMPLES.items()], className="gallery"),
        html.P(
            [
                f"Uploads stay on this server, and go after {limits().expiry_hours:g} idle hours. ",
                action("Delete my data", "deleteData", style="link"),
            ],
            className="help footnote",
        ),
    ]


def _example_card(name: str, example: Example) -> Component:
    content = [
        html.Span(example.audience, className="audience"),
        html.Strong(example.title),
        html.Span(example.look_for),
        html.Span(example.credit, className="help"),
    ]
    return button(
        content, {"kind": "link", "query": f"?example={name}"}, "example", data_example=name
    )
