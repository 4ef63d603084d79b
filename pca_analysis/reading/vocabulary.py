"""Words that give away what a column or a row is, in the languages that tables most often use."""

import re
import unicodedata


def words(name: str) -> str:
    """'SampleID', 'sample_id' and 'Sample-Id ' all as 'sample id', without accents."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare))).lower()


def plainly(label: str) -> str:
    """What is left of a label without its spacing, Unicode form and final full stop."""
    return " ".join(unicodedata.normalize("NFKC", label).split()).removesuffix(".")


def spelling(label: str) -> str:
    return plainly(label).casefold()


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
    r"numero|nummer|codigo|individu|individual|echantillon|muestra"
)
# As in appleid, but not in lipid or ferulicacid. Ids only if they come first and all differ.
RUN_ON_ID = re.compile(r"[a-z]{4,}(?<!ac)(?<!lip)(?<!hum)(?<!liqu)(?<!sol)(?<!flu)(?<!o)id")
COUNTER = re.compile(r"row ?names?|row( no| number)?|index|idx|#|unnamed \d+")
SERIAL = _any_of("no nr num number n row case record run")  # ids only if they count up
# Ids only if they come first and all differ.
NUMBERED = re.compile(
    r"(.* )?(no|nr|number|key)|[cosu]id|key|tag|seqn|probe|proband|customer|student"
)
ALSO_MEASURED = _any_of("index nombre obs observation")  # ids only if they come first or count up
CODE = _any_of(r"\w*code zip phone fips isbn", before="(.* )?", after=r" ?\d?")
CLASS = _any_of(
    "class classe clase klasse label labels target group groupe grupo gruppe category categorie "
    "cluster type family famille species espece variety cultivar genotype strain treatment "
    "breed phenotype traitement condition diagnosis outcome status sex sexe gender product produit "
    "origin region subtype grp trt tratamiento tratamento sexo genero geschlecht especie",
    before="(.* )?",
    after="( (id|code|no|label))?",
)
DESIGN = _any_of(
    "batch blocks? bloc lot plate sites? centre center session seance judge juge assessor panelist "
    "panellist replicates? reps? repetition rang order ordre fold race ethnicity country "
    "season month quarter weekday plots? subplot transect quadrat station run trial visit cohort "
    "location locality zone habitat city district province state county farm tank cage timepoint "
    r"wave stratum ciudad sitio localidad bloque parcela repeticion mes (\w+\s)?round",
    after="( (id|code|no|nr|num|number))?",
)
CALENDAR = _any_of(
    r"day dia jour tag hour minute week doy julian(\sday)?"
)  # only beside a month or year
TOTAL = _any_of("totals? sum", before="(.* )?", after="( .*)?")
BARE_TOTAL = _any_of(
    "totals? totaal totale sums? summe somme suma gesamt", "(grand |sub ?|row |analytical )?"
)
SITE_CONDITION = _any_of(
    r"depth temp temperature altitude elevation slope aspect salinity p\s?h conductivity moisture "
    "rainfall precipitation",
    before="(water |soil |mean )?",
    after=r"( \w{1,3})?",
)
COUNTRY = _any_of(
    "country countries economy entity geo area location region pays pais land", "(.* )?", "( .*)?"
)
RANK = _any_of("rank ranking rango quartile quintile decile tercile tertile", before="(.* )?")
GRADE = _any_of("education")  # a few classes, or else years or a percentage
TIME = _any_of(
    r"date datetime time timestamp year yr annee jahr ano anno datum fecha yyyymm yyyymmdd "
    r"born yob birth\s?year year\s(of\s)?birth"
)
ELAPSED = _any_of(  # a clock only if it comes first and rises
    "time zeit temps tiempo elapsed",
    before="(elapsed )?",
    after="( in)?( (stamp|ms|s|secs?|seconds|mins?|minutes|h|hrs?|hours|d|days))?",
)
LATITUDE = _any_of(
    r"p?lat latitude northing y\scoord\w* utm\s?(y|n\w*)", "(.* )?", r"( (dd|deg|n)| ?\d)?"
)
LONGITUDE = _any_of(
    r"p?lon p?lng long longitude easting x\scoord\w* utm\s?(x|e\w*)",
    "(.* )?",
    r"( (dd|deg|[ew])| ?\d)?",
)
AGE = _any_of("age edad idade alter", after="( .*)?")
FEATURE = _any_of(
    r"genes? features? variables? metabolites? proteins? transcripts? probe\s?set otus? "
    r"asvs? analytes? peptides? lipids? mi\s?rna symbol taxon taxa taxonomy clade "
    r"indicators? series "
    r"ensembl ensgene entrez hugo\ssymbol tracking\sid target\sid probe\sid id\sref snp cpg "
    r"wavelengths? wavenumbers? raman\sshift m\sz mz nm cm\s1 lambda λ",
    before="(# |ensembl |hgnc |external )?",
    after="( ?(id|ids|names?|symbol|nm|cm 1))?",
)
SAMPLE_OR_FEATURE = _any_of(
    "taxon taxa clade proteins? peptides? lipids? series symbol", after="( .*)?"
)
# Where a table gives each sample several columns, the first of these that it has is analysed.
QUANTITIES = tuple(
    rf"(.*[\W_])?({it})([\W_].*)?"
    for it in ("lfq", "area", "intensity", "abundances?", "tpm", "[fr]pkm", "counts?")
)
# What the numbered names of variables, not of samples, start with.
SERIES = re.compile(
    r"[a-z]?|q\d+|.*(var|variable|feat|feature|item|pc|dim|comp|factor|attr|attribute|band|ch|channel|"
    r"sensor|pixel|col|day|week|month|year|time|hour|age|bin|score|test|topic|emb|embedding)"
)
# The columns of a long table: the one that names the variables, and the one with their values.
VARIABLE = _any_of(
    "variables? var parameters? param indicators? indic measure measurement metric analyte "
    "determinand characteristic attribute feature trait item question element compound chemical "
    "molecule substance metabolite protein gene species taxon taxa otu asv marker assay test "
    "series key peak nutrient pollutant descriptor ticker symbol stat statistic "
    "wavelength wavenumber",
    before="(.* )?",
    after="( ?(id|name|code|label|type))?",
)
VALUE = _any_of(
    "values? val valeur valor wert result results concentration conc abundance counts? score "
    "intensity amount expression response rating reading cover absorbance reflectance area",
    before="(.* )?",
    after="( .*)?",
)
BARE_VALUE = _any_of("values? valeur valor wert results? conc concentration", "(obs |result )?")
COUNT = _any_of(r"counts? n abundance cover reads individuals")
REPEAT = _any_of(
    "rep replicate repeat repetition flags? units? status qualifier", "(.* )?", "( .*)?"
)
AXIS = _any_of(r"unnamed\s0 rowname v1 x ppm shift energy frequency 2\s?theta", after="( .*)?")
FEATURE_DETAIL = _any_of(
    r"start end stop length width strand chr chrom chromosome pos position entrez id m\sz mz rt ri "
    r"mass mw mol\sweight retention\s(time|index) charge score coverage peptides psms gc tax "
    r"p\s?val(ue)? q\s?val(ue)? padj fdr adj\sp\sval log\s?2?\s?(fc|fold\schange) fold\schange "
    r"base\smean lfc\sse stat total sum mean average median sd cv confidence",
    before="(# )?((row|gene|average|transcript|entrez gene|ncbi|unique|effective|exact) )?",
    after="( ?(id|min|max|med|s|k da))?",
)
MASS_AND_TIME = (_any_of(r"m\sz mz", "(.* )?"), _any_of(r"rt retention\stime", "(.* )?", "( .*)?"))
NOTES = _any_of(
    r"notes? read\s?me about info contents legend key codebook dictionary metadata description",
    before="(.* )?",
)
SUBHEADING = _any_of(r"units? multiplier l?lo[dq] mdl detection\slimits?")
SAMPLE = re.compile(
    r"(.* )?(s|sample|subject|patient|specimen|ind|obs|gsm|[sed]r[rsx]|qc|ctrl|control|case|rep|"
    r"station|site|plot|quadrat|transect|"
    r"replicate|wt|ko|donor|mouse|treated|untreated|tumou?r|normal) ?\d+( ?\w{1,2})?|"
    r"(tcga|gtex|gsm\d+) .*|.* (cel|bam|sam|fastq|mz ml|mz xml|cdf)( .*)?"
)


def names_ids(name: str) -> bool:
    return bool(ID.fullmatch(words(name)))


def names_labels(name: str) -> bool:
    """Such a column holds ids or codes, which would be spoilt as numbers."""
    return names_ids(name) or bool(CODE.fullmatch(words(name)))


# These are matched against a cell as typed.
YEAR = re.compile(r"[XY]?(19|20)\d\d( \[YR\d+\])?")
FEATURE_ID = re.compile(
    r"ENS[A-Z]*[GTP]\d{6,}.*|FBgn\d+|WBGene\d+|AT[1-5CM]G\d{5}.*|Y[A-P][LR]\d{3}[WC].*|.+_at|"
    r"ILMN_\d+|A_\d\d_P\d+|[NX][MRP]_\d+.*|cg\d{8}|rs\d+|(?i:z?otu|asv|gene|probe|peak)[ _.-]?\d+|"
    r"[a-z]{3}-(miR|mir|let)-.+|K\d{5}|HMDB\d+|M\d+T\d+.*|[0-9a-f]{32}|[ACGT]{50,}|.*\b[dkp]__.+|"
    r"(L?P[ACEGIS]|[DMT]A?G|SM|CE|CL|FA|(Hex\d?)?Cer)[ (][dOP-]*\d+:\d.*|"
    r"((sp|tr)\|)?([OPQ]\d[A-Z\d]{3}\d|A0A[A-Z\d]{2}\d[A-Z][A-Z\d]{2}\d)([-;|].*)?|"
    r"(chr)?[\dXY]+[:_]\d{4,}.*"
)
# Gene symbols share no pattern, but any long list of them holds some of these large families.
GENE_FAMILY = re.compile(
    r"(?i)(abc[a-g]|adam(ts)?|ankrd|arhgap|atp|ccdc|cdk|col|cxcl|cyp|ddx|eif|fam|gpr|il|kcn[a-z]|"
    r"kif|krt|linc|lrrc|map|mrp[ls]|nduf[a-z]|ppp|psm[a-d]|rab|rnf|rp[ls]|slc|tmem|trim|ube|usp|"
    r"wdr|z(nf|fp))\d\w{0,6}"
)
UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|units?:?|.*[%°µμ²³].*|\w{1,5}/\w{1,5}|[kcmndu]?(g|m|l|s|mol|pa|v|hz|w|j)[23]?|"
    r"pp[mbt]|deg ?[cf]?|bar|psi|rpm|min|h|k|kcal|lbs?|in|ft|years?|days?|usd|eur|count|percent.*"
)
