"""Whole logs of build services that have no parser, written after those services' formats.

In a red one, `>>` marks the reason.
"""

SET_UP = "".join(f"Unpacking libjam{n} (1.{n}) ...\n" for n in range(40))
COMPILING = "".join(f"cc -O2 -Werror=format -c jar{n}.c\n" for n in range(40))
PURGING = "".join(f"Removing libjam{n} (1.{n}) ...\n" for n in range(150))
RULE = "-" * 80 + "\n"


def sbuild(middle, status, last):
    return (
        f"{SET_UP}W: Download is performed unsandboxed as root\n"
        f"invoke-rc.d: could not determine current runlevel\n{COMPILING}{middle}"
        f"{RULE}Build finished at 2026-01-02T03:04:05Z\n\nFinished\n--------\n\n"
        f"| Cleanup |\nPurging /build/jam\n{PURGING}| Summary |\n\nBuild Architecture: amd64\n"
        f"Job: jam_1.0-1\nPackage: jam\nSpace: 9\nStatus: {status}\nVersion: 1.0-1\n{RULE}"
        f"Finished at 2026-01-02T03:04:05Z\nBuild needed 00:01:02, 9k disk space\n{last}"
    )


def stamped(prefix, text):
    return "".join(f"{prefix}{line}\n" for line in text.splitlines()).replace(
        f"{prefix}>>", f">>{prefix}"
    )


SITE = "Cloning the repository\nnpm warn deprecated lid@1.0.0: use cap\n" + SET_UP

RED = {
    "sbuild": sbuild(
        ">>dh_install: error: missing files, aborting\nmake: *** [debian/rules:4: binary] Error 25\n"
        "dpkg-buildpackage: error: debian/rules binary subprocess returned exit status 2\n",
        "attempted",
        "",
    ),
    "sbuild, with its last line": sbuild(
        ">>configure: error: libpear is required\ndh_auto_configure: error: ./configure returned exit code 1\n"
        "make: *** [debian/rules:4: build] Error 25\n"
        "dpkg-buildpackage: error: debian/rules build subprocess returned exit status 2\n",
        "attempted",
        "E: Build failure (dpkg-buildpackage died)\n",
    ),
    "open build service": stamped(
        "[   42s] ",
        f"{SET_UP}{COMPILING}>>/usr/bin/ld: cannot find -lpear\ncollect2: error: ld returned 1 exit status\n"
        "error: Bad exit status from /var/tmp/rpm-tmp.a1 (%build)\n\nRPM build errors:\n"
        "    Bad exit status from /var/tmp/rpm-tmp.a1 (%build)\n### VM INTERACTION START ###\n"
        'reboot: Power down\n### VM INTERACTION END ###\n\noak1 failed "build jam.spec" at noon.\n',
    ),
    "netlify": stamped(
        "3:04:05 AM: ",
        f"{SITE}$ npm run build\n>>sh: 1: vite: not found\n\n"
        '"build.command" failed\n  Error message\n  Command failed with exit code 127: npm run build\n'
        "  Resolved config\n  build:\n    command: npm run build\n"
        "Build failed due to a user error: Build script returned non-zero exit code: 2\n"
        "Failing build: Failed to build site\nFinished processing build request in 9s\n",
    ),
    "codebuild": f"{SITE}>>denied: the role may not push to this repository\n\n"
    + stamped(
        "[Container] 2026/01/02 03:04:05.678901 ",
        "Command did not exit successfully docker push jam exit status 1\n"
        "Phase complete: BUILD State: FAILED\n"
        "Phase context status code: COMMAND_EXECUTION_ERROR Message: Error while executing command: docker push jam. Reason: exit status 1\n"
        "Entering phase POST_BUILD\nPhase complete: POST_BUILD State: SUCCEEDED\n"
        "Phase context status code:  Message: \n",
    ),
    "portage": f"{COMPILING}>>jar.sh: line 3: pearc: command not found\nmake: *** [Makefile:3: all] Error 127\n"
    " * ERROR: app-misc/jam-1.0::gentoo failed (compile phase):\n *   emake failed\n * \n"
    " * If you need support, post the output of `emerge --info`.\n"
    " * The complete build log is located at '/var/log/jam.log'.\n * S: '/var/tmp/jam'\n",
    "buildbot": f"{COMPILING}>>fatal: unable to read tree 0a1b2c3\nprogram finished with exit code 128\nelapsedTime=3.2\n",
}

# These state no result that logtui knows.
GREEN = {
    "netlify": stamped(
        "3:04:05 AM: ",
        f"{SITE}Failed to fetch cache, continuing with build\nBuild script success\nSite is live\n"
        "Finished processing build request in 9s\n",
    ),
    "buildbot": f"{COMPILING}rm: cannot remove 'a': No such file\nprogram finished with exit code 0\nelapsedTime=3.2\n",
}  # fmt: skip
