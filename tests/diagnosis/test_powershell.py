"""PowerShell's layout of an error is no part of it. The lines are written in its formats."""

import pytest

from tests.diagnosis.test_nested import first

RECORD = """{place}
+ jam 2>&1
+ ~~~~~~~~
    + CategoryInfo          : NotSpecified: (the first line \n\
   of stderr:String) [], RemoteException
    + FullyQualifiedErrorId : NativeCommandError
 \n"""


@pytest.mark.parametrize("place", ["At line:1 char:1", r"In C:\jam\make.ps1:12 Zeichen:3"])
def test_a_record_between_a_heading_and_its_body_is_left_out(place):
    heading = "cmake : CMake Error at CMakeLists.txt:3 (message):"
    cause = first(f"{heading}\n{RECORD.format(place=place)}  the pan is too small\n")
    assert cause.message == f"{heading} the pan is too small"


def test_wrapped_lines_are_whole_again():
    path = "C:" + r"\pantry" * 12
    wrapped = f"error: {path[:53]}\n{path[53:]}: the recipe names \nstrawberries more than once\n"
    cause = first(f"jam : starting\n{RECORD.format(place='At line:1 char:1')}{wrapped}")
    assert cause.message == f"error: {path}: the recipe names strawberries more than once"


def test_a_line_like_a_records_first_is_kept():
    assert first("error: no jar on shelf:1 row:2\ndone\n").message.endswith("shelf:1 row:2")


def test_a_message_in_a_gutter_is_one_sentence():
    cause = first(
        "Get-Item: /srv/a.ps1:3\nLine |\n   3 |  Get-Item jam\n     |  ~~~~~~~~~~~~\n"
        "     | Cannot find path\n     | '/srv/jam' because it does not exist.\n"
    )
    assert cause.message == "Cannot find path '/srv/jam' because it does not exist."
