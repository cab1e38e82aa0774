import pytest

from logtui.parsers.text.likeness import message_shape


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("OSError: 3 of 12 shards failed after 1.5s", "OSError: 10 of 12 shards failed after 20s"),
        ("No such file: '/tmp/a1/x.bin'", r"No such file: 'C:\Temp\y.bin'"),
        ("Tried to allocate 2.50 GiB", "Tried to allocate 512.00 MiB"),
        ("<Tile at 0x7f3a2c10> is closed", "<Tile at 0x55d0aa> is closed"),
        ("no object 9f2c1ab4e", "no object 03dd7c1f0"),
        ("test_add[int8-cpu] timed out", "test_add[float] timed out"),
        ("test_add_cuda_float16 crashed", "test_add_cpu_int8 crashed"),
    ],
)
def test_numbers_paths_ids_and_parameters_make_no_other_reason(one, other):
    assert message_shape(one) == message_shape(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("KeyError: 'width'", "KeyError: 'height'"),
        ("ValueError: no tiles", "TypeError: no tiles"),
        ("No module named 'tiler'", "No module named 'codec'"),
    ],
)
def test_names_do(one, other):
    assert message_shape(one) != message_shape(other)
