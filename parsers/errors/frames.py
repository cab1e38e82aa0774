r"""Stack frames, as each language prints them. Patterns are for a line without its indentation.

File "fit.py", line 7, in load          at shop.Cart.total(Cart.java:9)      #3 0x7f3a in stir
cart.rb:3:in `total'                    at open (/srv/pool.js:9:3)           main.stir(...)
"""

from logtui.parsers.text.patterns import lazy

# faulthandler leaves out the second comma.
PYTHON_FRAME = lazy(
    r'[\s|]*+File "(?P<path>[^"]{1,1000}+)", line (?P<line>\d{1,9}+)(?:,? in (?P<function>.++))?'
)
_FRAME = lazy(
    r'File "|frame #\d|#\d++ ++(?:0x|/|[A-Z]:\\|\{main|\S++ (?:at|in) )'  # Python, C++, PHP
    r"|at (?:async |new )?[\w$.<>/\[\]`@:+\\-]{1,300}+(?: \[as \w++\])? ?(?:\(|$)"  # Java, .NET
    r"|at .{1,300}:\d++\)?(?: \{)?$"  # Node
    r"|\.\.\. \d++ (?:more|common|lines)|--- End of "  # frames that were left out
    r"|(?:from |# |❯ (?:\S++ )?)\S{1,300}:\d"  # Ruby, RSpec, Vitest
    r"|\S{1,300}:\d++: ?in (?![`'][^']*+': )"  # pytest, and Ruby's that state no error
    r"|\[C\]: in |\[\d++\] \S++ at |@ \S++ \S++:\d"  # Lua, Julia
    r"|[\w./*()-]{1,300}\.\w++\([^()]*+\)$|/\S++\.go:\d++(?: \+0x\w++)?$"  # Go
)


def is_frame(text: str) -> bool:
    return bool(_FRAME.match(text.lstrip()))
