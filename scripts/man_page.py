"""Writes docs/logtui.1, with argparse-manpage, from the argument parser and the table of keys."""

from pathlib import Path

from argparse_manpage.manpage import Manpage

from logtui.arguments import make_parser
from logtui.tui.keys import SECTIONS
from logtui.version import VERSION

PAGE = Path(__file__).parent.parent / "docs" / "logtui.1"


def verbatim(text: str) -> str:
    escaped = text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")
    return "\n".join([".nf", *(f"\\&{line}" for line in escaped.splitlines()), ".fi"])


def main() -> None:
    parser = make_parser()
    examples, _, closing = (parser.epilog or "").removeprefix("examples:\n").partition("\n\n")
    parser.epilog = None
    page = Manpage(parser)
    page.source, page.manual = f"logtui {VERSION}", "User Commands"
    page.date = ""  # so that the page changes only when the command does
    page.description = "view a huge CI or distributed-job log, folded and opened on its failure"
    keys = "\n\n".join(
        "\n".join([name, *(f"  {key.shown:<19}{key.meaning}" for key in section)])
        for name, section in SECTIONS.items()
    )
    page.add_section("examples", ">", verbatim(examples))
    page.add_section("exit status", ">", closing.partition("Exit status: ")[2].replace("-", "\\-"))
    page.add_section("keys", ">", verbatim(keys))
    # Without this, groff would read the arrows as Latin-1.
    PAGE.write_text(f'.\\" -*- coding: utf-8 -*-\n{page}', encoding="utf-8")


if __name__ == "__main__":
    main()
