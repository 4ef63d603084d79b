"""Files that well-known programs write. An entry says only what the general rules cannot see."""

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class KnownExport:
    """Each field is a pattern for a whole column name or row label, in any case."""

    signature: str  # a column that gives the program away
    transposed: bool = False  # whether its samples are columns
    samples: tuple[str, ...] = ()  # those columns; the first pattern that finds several wins
    labels: str = ""  # the column that names the rows
    annotation: str = ""  # columns of bookkeeping
    flag_columns: str = ""  # a + here marks a row that is no measurement
    flagged_labels: str = ""  # and so does such a label
    kind: str = ""  # of its numbers, where the program settles that


KNOWN_EXPORTS = {
    "MaxQuant": KnownExport(
        r"(majority )?protein.ids|lfq.intensity.+",
        transposed=True,
        samples=(r"lfq.intensity.+", r"reporter.intensity.corrected.+", r"intensity.+", r"ibaq.+"),
        labels=r"protein.ids",
        flag_columns=r"reverse|(potential.)?contaminant|only.identified.by.site",
        flagged_labels=r"(rev|con)__.*",
        kind="intensities",
    ),
    "FragPipe": KnownExport(
        r".+ maxlfq intensity",
        transposed=True,
        samples=(r".+ maxlfq intensity",),
        kind="intensities",
    ),
    "Proteome Discoverer": KnownExport(
        r"abundances?\W.*f\d+\W.*",
        transposed=True,
        samples=(r"abundances\W+normalized.+", r"abundance\W+f\d.+"),
        labels="accession",
        kind="intensities",
    ),
    "MZmine": KnownExport(
        r"row.m.z",
        transposed=True,
        samples=(r".+peak.area", r".+peak.height"),
        labels=r"row.id",
        kind="intensities",
    ),
    "XCMS": KnownExport(
        r"mzmed|mzmin",
        transposed=True,
        labels=r"name|feature.?(id|idx)?",
        annotation=r"(mz|rt)(med|min|max)?|npeaks|fold|tstat|pvalue|anova|pcgroup|ms.level",
        kind="intensities",
    ),
    "featureCounts": KnownExport(r"geneid", transposed=True, labels="geneid"),
    "STAR or HTSeq": KnownExport(
        "",
        transposed=True,
        flagged_labels=r"n_(unmapped|multimapping|nofeature|ambiguous)|"
        r"(__)?(no_feature|too_low_aqual|not_aligned|alignment_not_unique)|__ambiguous",
    ),
    "BIOM": KnownExport(r"#\s?otu.?id", transposed=True),
    "mothur": KnownExport(r"numotus", labels="group", annotation=r"label|numotus"),
    "PLINK": KnownExport(
        r"#?iid", labels=r"#?iid", annotation=r"#?fid|sid|pat|mat|sex|pheno(type|1)"
    ),
    "Qualtrics": KnownExport(
        r"response ?id|duration \(in seconds\)",
        labels=r"response ?id",
        annotation=r"(start|end|recorded) ?date|status|ip ?address|progress|duration.*seconds.*|"
        r"finished|recipient.*|external.*reference|location ?(latitude|longitude|accuracy)|"
        r"distribution ?channel|user ?language|q_\w+|.*_(text|do_.*)|"
        r".*(first.click|last.click|page.submit|click.count)",
    ),
    "SurveyMonkey": KnownExport(
        r"collector.?id",
        labels=r"respondent.?id",
        annotation=r"collector.?id|(start|end).?date|(ip|email).?address|custom.?data.*",
    ),
    "Google Forms": KnownExport(r"e-?mail address", annotation=r"e-?mail address|(total )?score"),
    "FRED": KnownExport("sasdate", flagged_labels=r"factors|transform:?"),
}
_ADDED_TO_SAMPLES = re.compile(
    r"^((lfq.)?intensity|ibaq)[ ._](?=.)|"
    r"(?<=.)(\.(mzml|mzxml|raw|bam))?([ ._](peak.area|peak.height|maxlfq.intensity))?$",
    re.IGNORECASE,
)


def matching(pattern: str, names: Iterable[str]) -> list[str]:
    whole = re.compile(pattern, re.IGNORECASE).fullmatch
    return [name for name in names if whole(name)] if pattern else []


def bare_sample(name: str) -> str:
    """A sample as its sheet calls it, without the quantity or file ending that programs add."""
    return _ADDED_TO_SAMPLES.sub("", name)
