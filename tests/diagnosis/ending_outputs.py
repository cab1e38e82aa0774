"""How logs with no CI system end. The lines are written in their tools' formats."""

from tests.jobs import steps

WORK = "preparing the crates\n" * 20
GREEN = "===== test session starts =====\nt.py::test_a PASSED\n===== 1 passed in 0.10s =====\n"

# `>>` marks a line of the reason.
ENDINGS = {
    "msbuild": """
        >>MSBUILD : error MSB1009: Project file does not exist.
        Switch: orchard.sln
    """,
    "cmake under powershell": """
        >>cmake : CMake Error at CMakeLists.txt:4 (find_package):
        At line:1 char:1
            + CategoryInfo          : NotSpecified: (:String) [], RemoteException
            + FullyQualifiedErrorId : NativeCommandError
    """,
    "nix": """
        >>press> configure: error: libpear is required
        error: builder for '/nix/store/a1-press.drv' failed with exit code 1
        error: 1 dependencies of '/nix/store/b2-cider.drv' failed to build
    """,
    "conda-build": """
        >>conda_build.exceptions.DependencyNeedsBuildingError: Unsatisfiable dependencies: pear
        Leaving build/test directories:
    """,
    "rpm": """
        + ./configure
        >>configure: WARNING: cannot go on: a compiler is required
        error: Bad exit status from /var/tmp/rpm-tmp.a1 (%build)
        RPM build errors:
            Bad exit status from /var/tmp/rpm-tmp.a1 (%build)
    """,
    "mock": """
        >>DEBUG util.py:1:  No match for argument: pear-devel
        DEBUG util.py:2:  Child return code was: 1
        DEBUG util.py:3:  Executing command: ['/bin/umount', '/srv/root']
        DEBUG util.py:2:  Child return code was: 0
    """,
    "gromacs": """
        -------------------------------------------------------
        Program:     gmx mdrun, version 2024.1
        >>Fatal error:
        There is no domain decomposition for 12 ranks

        For more information and tips for troubleshooting, please check the website
        -------------------------------------------------------
    """,
    "openfoam": """
        >>--> FOAM FATAL ERROR:
        cannot find file "/srv/case/system/controlDict"

            From function readStream in file regIOobjectRead.C at line 9.

        FOAM exiting
    """,
    "a logger": """
        >>2026-01-02 03:04:05,678 - press - ERROR - the press answered 401
        2026-01-02 03:04:05,679 - press - INFO - closing
    """,
    "a long Java trace": '>>Exception in thread "main" java.lang.IllegalStateException: no till\n'
    + "\tat a.B.c(B.java:3)\n" * 150,
    "a long Go trace": ">>panic: no till\n\n" + "main.f(...)\n\t/a/b.go:3 +0x1\n" * 80,
    "petsc": """
        [0]PETSC ERROR: --------------------- Error Message ------------------
        >>[0]PETSC ERROR: Argument out of range
        [0]PETSC ERROR: #1 Press() at press.c:3
    """,
    "hydra": """
        >>Could not override 'crop.kind'.
        Set the environment variable HYDRA_FULL_ERROR=1 for a complete stack trace.
    """,
    "a shell": ">>./deploy.sh: line 4: pressctl: command not found",
}

# These have failed too.
RED = [
    "4 examples, 1 failure\n",
    "3 runs, 2 assertions, 0 failures, 1 errors, 0 skips\n",
    "  2 failing\n",
    "✖ 2 problems (1 error, 1 warning)\n",
    "# fail 1\n",
    "FAILURES!\n",
    "ImportError while loading conftest '/app/conftest.py'.\n",
    GREEN + "fatal: no such remote\n",
    GREEN + "make: *** [lint] Error 1\n",
    "a.c:1:1: error: no\nmake: *** [a.o] Error 1\n" + "cc b.c\n" * 500,
    "ERROR: no pears are left\nthe script returned non-zero exit status 1\n" + WORK * 8,
    "ERROR: dataset shard 7 is corrupt, giving up\n",
    steps(30) + "ERROR: dataset shard 7 is corrupt, giving up\n",
    "press: error: no crates\n",
    "cp: cannot stat 'jam': No such file or directory\n",
    GREEN + "ls: cannot access 'jam': No such file or directory\n",
    "usage: press [-h]\npress: error: unrecognized arguments: --x\n",
    "cart.c:(.text+0x1c): undefined reference to `tax_rate'\n",
]

# These went on, or only look like failures.
NOT_RED = [
    "error: no cache\n" + "packing\n" * 30,
    "error: no cache\n" + steps(1),
    "error: no cache\nDone.\n",
    "Warning: failed to read the cache\n",
    "error: no cache, retrying\n",
    "Child return code was: 0\n",
    "Build finished with 0 errors\n",
    "Test error: 0.12\n",
    "the exit status of each rank follows\n",
    "Answer: I cannot help with that\n",
    steps(3) + "rm: cannot remove 'a': No such file or directory\n",
    "usage: press [--on-error fail]\n  --force  error: never\n",
    "2026-01-02 03:04:05 ERROR no cache\n" + "2026-01-02 03:04:06 INFO packing\n" * 3,
    "2026-01-02 03:04:05 INFO could not find a cache\n",
    ("ERROR: sample 7 is corrupt\n" + steps(30)) * 2 + "ERROR: sample 9 is corrupt\n",
    "oak1:7 UCX  ERROR shm_unlink(/ucx_7) failed: No such file or directory\n",
    "✖ 2 problems (0 errors, 2 warnings)\n",
    "# fail 0\n",
    "make: *** [clean] Error 1 (ignored)\n",
    "ERROR: No matching distribution found for till\nSuccessfully installed till-1\n",
    "probe.c:1:1: error: no AVX\n" + "training\n" * 101,
    "the script returned non-zero exit status 1\n" + WORK * 8,
    "ERROR: no pears are left\nthe script returned non-zero exit status 1\n" + WORK * 8 + "Done\n",
    "cannot open the till\nbye\n",
    "proxy | 404 no such file\n",
]
