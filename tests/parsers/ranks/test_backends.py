import pytest

from tests.ranked import libraries
from tests.support import fold


def runs(log):
    return {log.tree.name(group): backend for group, backend in log.tree.backends.items()}


@pytest.mark.parametrize(
    ("line", "library"),
    [
        ("elm:70:70 [0] NCCL INFO Using network IB", "nccl"),
        ("[rank0]:[W412 09:15:02.734100215 ProcessGroupGloo.cpp:6] text", "gloo"),
        ("RuntimeError: [../gloo/transport/tcp/pair.cc:5] Connection closed by peer", "gloo"),
        ("[1,0]<stdout>:text", "mpi"),
        ("[1712913302.118204] [elm:70 :0]  ib_md.c:325  UCX  WARN  text", "ucx"),
        ("[1712913302.118204] [elm:70 :0]  tl_ucp.c:32  TL_UCP WARN  text", "ucc"),
        ("[1712913302.118204] [elm:70:0] xccl_team.c:32 TEAM_UCX WARN text", "ucc"),
        ("2025:04:12-09:15:02:(70) |CCL_WARN| text", "xccl"),
        ("[0]<stdout>:Horovod's tag", None),
        ("Building CXX object third_party/gloo/gloo/transport/tcp/pair.cc.o", None),
        ("skipped: only gloo", None),
        ("dist.init_process_group(backend='nccl')", None),
        ("TORCH_UCC_COLL_BACKEND=xccl ./run", None),
    ],
)
def test_the_library_of_a_line(line, library):
    log = fold(f"{line}\n".encode())
    assert (libraries(log), runs(log)) == ([library], {})


@pytest.mark.parametrize(
    "sign", ["RCCL version : 2.22.3", "elm:70:70 [0] NCCL INFO ROCr version 1.1"]
)
def test_rccl_relabels_the_lines_before_and_after_it(sign):
    nccl = "elm:70:70 [0] NCCL INFO Using network IB\n"
    assert libraries(fold(f"{nccl}{sign}\n{nccl}".encode())) == ["rccl"] * 3


def test_hipify_outside_nccls_lines_is_not_rccl():
    log = fold("""
        copying torch/utils/hipify/version.py
        elm:70:70 [0] NCCL INFO Using network IB
        """)
    assert libraries(log) == [None, "nccl"]


def test_a_job_states_its_backend():
    assert runs(fold(b"initialised with backend=gloo\n")) == {"job.log": "gloo"}


def test_a_job_with_two_backends_has_them_by_line():
    log = fold(b"data backend=gloo\nmodel backend=nccl\n")
    assert (runs(log), libraries(log)) == ({}, ["gloo", "nccl"])


def backends_of_tests(log):
    tree = log.tree
    tests = [g for g in range(tree.size) if tree.kind(g).name == "TEST"]
    return [tree.inherited(tree.backends, test) for test in tests]


def session(test):
    return f"=== test session starts ===\ncollected 1 item\n\n{test} PASSED [100%]\n\n=== 1 passed in 0.01s ===\n"


def test_each_run_takes_the_backend_stated_above_it():
    log = fold(
        (
            session("t.py::test_a")
            + "+ BACKEND=gloo pytest\n"
            + session("t.py::test_a")
            + "Test results will be stored in test-reports/dist-ucc/t\n"
            + session("test_nccl.py::test_a")
        ).encode()
    )
    assert backends_of_tests(log) == [None, "gloo", "ucc"]


@pytest.mark.parametrize(
    ("test", "backend"),
    [
        ("test_c10d_gloo.py::test_a", "gloo"),
        ("t.py::ProcessGroupNCCLTest::test_a", "nccl"),
        ("test_c10d_nccl.py::GlooFallbackTest::test_a", "gloo"),
        ("test_compile.py::CompilerTest::test_skips_Gloo", None),
    ],
)
def test_a_file_or_class_is_named_for_its_backend(test, backend):
    assert backends_of_tests(fold(session(test).encode())) == [backend]
