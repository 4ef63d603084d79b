"""Words that give away what a column or a row is, in the languages that tables most often use."""

import re
import unicodedata


def words(name: str) -> str:
    """'SampleID', 'sample_id' and 'Sample-Id ' all as 'sample id', without accents."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare))).lower()


def _any_of(choices: str, before: str = "", after: str = "") -> re.Pattern[str]:
    return re.compile(f"{before}({'|'.join(choices.split())}){after}")


# These are matched against the whole of `words(name)`.
ID = re.compile(
    r"(.* )?(id|uuid|identifier|identifiant)|id .*|row ?names?|index|idx|#|unnamed \d+|"
    r"(sample|subject|patient|participant|respondent|specimen|case|record|row|obs|observation|"
    r"serial|sl|sr|s)( ?(id|no|nr|num|number|name|code|#))|"
    r"(cust|customer|client|user|member|emp|employee|person|student|subj|pat|resp|hh|account|"
    r"object|item|product|order)(id|no|nr)|"
    r"sample|subject|patient|participant|respondent|specimen|obs|observation|name|nom|nombre|"
    r"numero|nummer|individu|individual|echantillon|muestra"
)
COUNTER = re.compile(r"row ?names?|row( no| number)?|index|idx|#|unnamed \d+")
SERIAL = _any_of("no nr num number n row case record run")  # ids only if they count up
# Ids only if they come first and all differ.
NUMBERED = re.compile(r".* (no|nr|number|key)|[cosu]id|key|seqn|probe|proband|customer|student")
ALSO_MEASURED = _any_of("index nombre obs observation")  # ids only if they come first or count up
CODE = _any_of("code zip zipcode postcode barcode phone fips isbn", before="(.* )?")
CLASS = _any_of(
    "class classe clase klasse label labels target group groupe grupo gruppe category categorie "
    "cluster type family famille species espece variety cultivar genotype strain treatment "
    "traitement condition diagnosis outcome status sex sexe gender product produit origin region",
    before="(.* )?",
    after="( (id|code|no|label))?",
)
DESIGN = _any_of(
    "batch block bloc lot plate site centre center session seance judge juge assessor panelist "
    "panellist replicate rep repetition rang order ordre fold race ethnicity country "
    "season month quarter weekday",
    after="( (id|code|no))?",
)
GRADE = _any_of("education")  # a few classes, or else years or a percentage
TIME = _any_of("date datetime time timestamp year yr annee jahr datum fecha yyyymm yyyymmdd")
ELAPSED = _any_of(  # a clock only if it comes first and rises
    "time zeit temps tiempo elapsed",
    before="(elapsed )?",
    after="( in)?( (stamp|ms|s|secs?|seconds|mins?|minutes|h|hrs?|hours|d|days))?",
)
LATITUDE = _any_of("lat latitude")
LONGITUDE = _any_of("lon long lng longitude")
FEATURE = _any_of(
    "genes? features? variables? metabolites? proteins? transcripts? probeset otu asv analytes? "
    r"wavelengths? wavenumbers? raman\sshift m\sz mz id\sref nm cm\s1 lambda λ",
    after="( ?(id|ids|name|symbol|nm|cm 1))?",
)
AXIS = _any_of(r"unnamed\s0 rowname v1 x ppm shift energy frequency 2\s?theta", after="( .*)?")
FEATURE_DETAIL = _any_of(
    r"start end stop length width strand chr chromosome entrez id m\sz mz rt mass retention\stime",
    before="((row|gene|average) )?",
    after="( ?(id|min|max|med|s))?",
)
NOTES = _any_of(
    r"notes? read\s?me about info contents legend key codebook dictionary metadata description",
    before="(.* )?",
)
SUBHEADING = _any_of(r"units? multiplier l?lo[dq] mdl detection\slimits?")
SAMPLE = re.compile(
    r"(.* )?(s|sample|subject|patient|specimen|ind|obs|gsm|srr|qc|ctrl|control|case|rep|wt|ko)"
    r" ?\d+( ?\w{1,2})?"
)


def names_ids(name: str) -> bool:
    return bool(ID.fullmatch(words(name)))


# This is matched against a cell as typed.
UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|units?:?|.*[%°µμ²³].*|\w{1,5}/\w{1,5}|[kcmndu]?(g|m|l|s|mol|pa|v|hz|w|j)[23]?|"
    r"pp[mbt]|deg ?[cf]?|bar|psi|rpm|min|h|k|kcal|lbs?|in|ft|years?|days?|usd|eur|count|percent.*"
)
