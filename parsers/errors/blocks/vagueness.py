"""Whether a message says why something failed, or only that it did."""

from logtui.parsers.text.patterns import lazy

# The start of a message says what it is, and its end says why.
MAX_READ = 500
# A sentence of more words than this has something to say, whatever its words.
MAX_VAGUE_WORDS = 14

_WHY = lazy(
    r"(?i)\b(?:not? (?!\w++ successfully|(?:compile|solve|build|install|complete)\b|resolve$)"
    r"[\w'\"`]|nothing|none\b|never|denied|refused|reset|rejected|declined"
    r"|forbidden|missing|invalid|illegal|bad |wrong|(?:un)?expected|undefined|unresolved|unknown "
    r"(?!error)|unsupported|unrecogni|unauthori|unavailable|unreachable|unsatisf|incompatible"
    r"|timed? ?out|already|exceed|too (?!many (?:retr|err|fail|attem))|mismatch|conflict|out of "
    r"|violat|expired|must |require[sd]?\b(?! by)"
    r"|because|due to (?!\d|prev)|killed|segmentation|corrupt|would reformat"
    r"|(?:cannot|unable to|failed to) (?:find|locate|resolve|open|connect|import|read|access|stat"
    r"|allocate))"
    r"|\wn't\b(?! \w++ successfully)|(?:status|code|http|error)\W{1,3}[45]\d\d\b"
    r"|\b[45][0-2]\d (?-i:[A-Z][a-z]{2})|[^=!<>][=!<>]=(?!=)"
)
_ONLY_THAT = lazy(
    r"(?i)(?<![\w/.-])(?:fail(?:ed|ure|s)?|errors?|exception|panicked|aborted|crashed|died"
    r"|unsuccessful\w*+|unknown_error|could not|unable to|cannot|went wrong)"
    r"(?![\w/-]|\.\w)"
)
_BARE = lazy(r"[\w.$]{0,200}(?:Error|Exception|Failure|Iteration)(?:: null)?")
_HEADING = lazy(
    r"\d++\)|\w++ aborted!|\W*+(?:[A-Z]++ ){0,2}?(?i:(?:fatal )?(?:io )?error)(?:\W*+|: \([^)]++\))"
    r"|error: [a-z]++(?:-[a-z]++){2,}+"  # pip's names for its errors
)
# The same for every failed check of its sort.
_STOCK_PHRASE = lazy(
    r"expect\(\w++\)\.|assertion `left [=!]= right` failed$|assertion failed: `\(left [=!]= right"
    r"|Expected equality of these values:|Value of: |mismatched types|\bassert (?:False|None)$"
    r"|(?:Tensor-likes|Scalars|Arrays) are not \w++( \w++)?!?$|ResolutionImpossible"
    r"|could not be resolved to an installable|unable to resolve dependency tree"
    r"|NCCL error in: |No solution found"
    r"|have conflicting dependencies|\bassert -?\d++ [=!]= -?\d++$"
)
_ASSERTS_TRUTH = lazy(r"AssertionError(?:|: (?:False is not true|True is not false|une\w++ None))")


def is_heading(message: str) -> bool:
    return message.endswith((":", ": {", ": [")) or bool(_HEADING.fullmatch(message))


def says_why(message: str) -> bool:
    return bool(_WHY.search(message[:MAX_READ])) and not is_stock(message)


def is_vague(message: str) -> bool:
    """`Deployment failed`, `error: proc macro panicked`, a heading or a stock phrase."""
    message = message[:MAX_READ]
    if is_heading(message) or is_bare(message) or is_stock(message):
        return True
    clauses = message.split(": ")
    # A last clause of one word is the thing that failed, unless all before it is a label.
    names_it = len(clauses) > 1 and " " not in clauses[-1] and clauses[-2].count(" ") > 1
    last_clause = " ".join(clauses[-2:]) if names_it else clauses[-1]
    if last_clause.count(" ") >= MAX_VAGUE_WORDS or _WHY.search(message):
        return False
    return bool(_ONLY_THAT.search(last_clause))


def is_stock(message: str) -> bool:
    return bool(_STOCK_PHRASE.search(message[:MAX_READ]))


def is_bare(message: str) -> bool:
    """Whether it is an exception's name, with no message."""
    return bool(_BARE.fullmatch(message))


def asserts_truth(message: str) -> bool:
    """Whether it is an assertion's that cannot be understood without its source."""
    return bool(_ASSERTS_TRUTH.fullmatch(message))
