"""What a column's name says of it. The patterns are compiled when first used, which spares a small fit."""

import re

IDENTIFIER = (
    r"(?i:(?:.*[ _.-])?id|id[ _.-].*|index|idx|#|row_?names?|row|unnamed: ?\d+|\.\.\.1|__index_level_\d+__"
    r"|(?:sample|patient|subject|user|customer|row|case|gene|record)[ _.-]?(?:id|no\.?|nr|number))|.*[a-z]I[Dd]"
)
DATE = r"(?i)(?:.*[ _.-])?(?<!to[ _.-])date"
# Whole numbers under these are codes or ranks.
NO_MEASUREMENT = (
    r"(?i)rk|rank|(?:class|target|cluster)(?:[ _.-]?label)?|label|group|batch|year|(?:zip|post|postal)[ _.-]?code|zip"
)
# The columns that counting programs put before the samples.
GENE_ANNOTATION = (
    r"(?i)(?:(?:gene|exon|transcript|tx|chrom|eff|effective)[ _.-]?)?(?:length|start|end|stop)"
    r"|chr|chrom|chromosome|strand|entrez(?:[ _.-]?gene)?"
)
_CORNER = (
    r"(?i)(?:gene|probe|feature|sample|variable|country|otu|taxon)s?(?:[ _.-]?(?:name|symbol))?"
    r"|name|symbol|date|time|wavelength|wavenumber"
)


def heads_row_names(name: str) -> bool:
    """Whether this is what people call a column of row names, and not the name of a row."""
    return bool(re.fullmatch(_CORNER, name) or (re.fullmatch(IDENTIFIER, name) and not re.search("[0-9]", name)))


def pattern_of(label: str) -> str:
    """What S0 and S17 have in common."""
    return re.sub("[0-9]+", "0", label)
