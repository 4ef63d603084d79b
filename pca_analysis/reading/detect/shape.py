"""What the rows are: samples, variables, single measurements, or those of a matrix."""

from ..matrix import plan_matrix
from ..table import RawTable
from .exports import export_of
from .long import plan_pivot
from .orientation import plan_orientation
from .summaries import plan_summaries


def plan_shape(table: RawTable, unsettled: bool) -> RawTable:
    """`unsettled` says that no setting tells what the rows are."""
    table = plan_summaries(table)
    # Totals would blur every judgement that follows.
    judged = table.without_rows([it.row for it in table.plan.summaries])
    if not table.plan.long:
        judged = plan_matrix(judged)
    if judged.plan.content != "matrix" and unsettled and table.plan.samples_in != "columns":
        judged = judged if table.plan.long or export_of(table).transposed else plan_pivot(judged)
    if judged.plan.content == "matrix" or judged.plan.long:
        judged = judged.planned(samples_in="rows")
    judged = plan_orientation(judged.planned(content=judged.plan.content or "samples"))
    return table.changed(plan=judged.plan)
