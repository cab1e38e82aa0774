"""Errors that wrap their reasons, written in each tool's format, and what the message must hold."""

TRACE = 'Traceback (most recent call last):\n  File "/srv/jam.py", line 9, in <module>\n'

CAUSES = {
    "java": ("""
Exception in thread "main" java.lang.RuntimeException: Application run failed
\tat Jam.main(Jam.java:9)
\tSuppressed: java.io.IOException: close failed
\t\tat Jam.close(Jam.java:4)
\tCaused by: java.io.IOException: already closed
Caused by: java.lang.IllegalStateException: Error creating bean
\t... 1 more
Caused by: java.nio.file.NoSuchFileException: jam.xml
\tat Jam.read(Jam.java:2)
""", "java.nio.file.NoSuchFileException: jam.xml → java.lang.IllegalStateException: Error creating bean"),
    "a logger's heading": ("""
ERROR: Error fetching remote repo 'origin'
org.jam.git.GitException: Failed to fetch from the origin
\tat org.jam.git.Scm.fetch(Scm.java:9)
Caused by: org.jam.git.GitException: Command "git fetch" returned status code 128:
stdout:
stderr: the host is unreachable
\tat org.jam.git.Cli.launch(Cli.java:9)
""", "the host is unreachable"),
    "node": ("""
TypeError: fetch failed
    at async file:///srv/jam.mjs:1:1 {
  [cause]: Error: connect ECONNREFUSED 127.0.0.1:9
      at TCPConnectWrap.afterConnect [as oncomplete] (node:net:9:16) {
""", "Error: connect ECONNREFUSED 127.0.0.1:9 → TypeError: fetch failed"),
    "node's aggregate": ("""
[AggregateError: All promises were rejected] {
  [errors]: [
    Error: the shelf is empty
        at file:///srv/jam.mjs:1:35
""", "Error: the shelf is empty"),
    "dotnet": ("""
Unhandled exception. System.InvalidOperationException: Start-up failed.
 ---> System.IO.FileNotFoundException: Could not find file 'jam.json'.
   at Jam.Read()
""", "Could not find file 'jam.json'"),
    "ruby": ("""
jam.rb:4:in `rescue in <main>': Boot failed (RuntimeError)
\tfrom jam.rb:1:in `<main>'
jam.rb:2:in `read': No such file or directory @ rb_sysopen - jam.yml (Errno::ENOENT)
""", "jam.yml (Errno::ENOENT) → jam.rb:4"),
    "cargo's build script": ("""
error: failed to run custom build command for `jam v0.1.0 (/srv/jam)`
note: To improve backtraces for build dependencies, set a variable.

Caused by:
  process didn't exit successfully: `/srv/jam/build-script-build` (exit status: 1)
  --- stdout
""" + "  cargo:rerun-if-env-changed=PEAR_DIR\n" * 30 + """
  --- stderr
  libpear was not found
""", "libpear was not found"),
    "gradle": ("""
FAILURE: Build failed with an exception.

* What went wrong:
Execution failed for task ':app:compileJava'.
> Could not resolve all files for configuration ':app:compileClasspath'.
   > Could not find org.jam:pear:9.9.
     Required by:
         project :app

* Try:
> Run with --stacktrace option to get the stack trace.

BUILD FAILED in 3s
""", "Could not find org.jam:pear:9.9"),
    "mpich": ("""
Abort(7) on node 2 (rank 2 in comm 0): Fatal error in PMPI_Send: Other MPI error, error stack:
PMPI_Send(9).......: MPI_Send(buf=0x10, count=4) failed
MPID_Send(8).......:
MPIDI_OFI_send(70).: the queue is full
""", "the queue is full →"),
    "python's from": (f"""
{TRACE}FileNotFoundError: no jam.toml

The above exception was the direct cause of the following exception:

{TRACE}RuntimeError: start-up failed
""", "FileNotFoundError: no jam.toml → RuntimeError: start-up failed"),
    "a data loader's worker": (f"""
{TRACE}ValueError: Caught ValueError in DataLoader worker process 0.
Original {TRACE}ValueError: the image is torn
""", "ValueError: the image is torn"),
    "hydra": ("""
Error executing job with overrides: []
Error in call to target 'jam.boil':
ValueError('the pan is cold')
""", "the pan is cold"),
}  # fmt: skip

BODIES = {
    "cmake": ("""
CMake Error at CMakeLists.txt:3 (message):
  libpear is too old
""", "(message): libpear is too old"),
    "gromacs": ("""
-------------------------------------------------------
Program:     gmx mdrun, version 2024.1
Source file: src/gromacs/domdec/domdec.cpp (line 9)

Fatal error:
The box is too small for 64 domains

For more information and tips for troubleshooting, please check the website
-------------------------------------------------------
""", "The box is too small for 64 domains"),
    "openfoam": ("""
--> FOAM FATAL ERROR: (openfoam-2312)
Maximum number of iterations reached for the pear solver

    From Foam::solve()
    in file solve.C at line 9.

FOAM exiting
""", "Maximum number of iterations reached"),
    "open mpi": ("""
*** An error occurred in MPI_Bcast
*** reported by process [70,1]
*** on communicator MPI_COMM_WORLD
*** MPI_ERR_ROOT: invalid root
*** MPI_ERRORS_ARE_FATAL (processes in this communicator will now abort,
""", "MPI_ERR_ROOT: invalid root"),
    "nccl's last error": (f"""
{TRACE}torch.distributed.DistBackendError: NCCL error in: NCCLUtils.hpp:9, unhandled system error (run with NCCL_DEBUG=INFO for details), NCCL version 2.21.5
ncclSystemError: System call (e.g. socket, malloc) or external library call failed or device error.
Last error:
Call to bind failed : the port is taken
""", "the port is taken"),
    "assertj": (
        'java.lang.AssertionError: \nExpecting actual:\n  "pear"\nto contain:\n  "jam"\n\tat Jam.test(Jam.java:9)',
        'Expecting actual: "pear" to contain: "jam"',
    ),
    "javac": ("""
Jam.java:2: error: cannot find symbol
    return ripe();
           ^
  symbol:   method ripe()
""", "cannot find symbol; symbol: method ripe()"),
    "tsc": ("""
jam.ts(2,22): error TS2322: Type 'Jar' is not assignable to type 'Pot'.
  Property 'lid' is missing in type 'Jar'.
""", "'Pot'. Property 'lid' is missing"),
    "open mpi's notice": (f"""
{"-" * 74}
There are not enough slots available in the system to satisfy the 99
slots that were requested.
""", "the 99 slots that were requested."),
    "rustc": ("""
error[E0308]: mismatched types
 --> src/main.rs:1:22
  |
1 |     let n: u32 = "a";
  |            ---   ^^^ expected `u32`, found `&str`
""", "mismatched types expected `u32`, found `&str`"),
    "node's diff": ("""
AssertionError [ERR_ASSERTION]: Expected values to be strictly deep-equal:
+ actual - expected

  {
+   size: 1
-   size: 2
  }
    at Object.<anonymous> (/srv/jam.js:1:19)
""", "+ size: 1 - size: 2"),
    "an object": ("""
Deploy failed: {
  code: 7,
  message: 'the shelf is full'
}
""", "the shelf is full"),
    "yaml": (f"""
{TRACE}yaml.parser.ParserError: while parsing a flow sequence
  in "jam.yml", line 1, column 4
expected ',' or ']', but got ':'
""", "expected ',' or ']'"),
    "a second annotation": ("""
##[error]Unable to process file command 'env' successfully.
##[error]Invalid format 'pear'
""", "successfully. Invalid format 'pear'"),
    "terraform": ("""
╷
│ Error: Error acquiring the state lock
│
│ Error message: the lock is held by another run
╵
""", "held by another run"),
    "a bare assert": (f"""
{TRACE}    assert len(jars) == 3
           ^^^^^^^^^^^^^^
AssertionError
""", "AssertionError: assert len(jars) == 3"),
    "a bare assert of several lines": (f"""
{TRACE}    jars[0] > 7
AssertionError
""", "AssertionError: jars[0] > 7"),
    "a wrapped remark": ("""
 ! [remote rejected] main -> main (push
declined by a
rule)
""", "(push declined by a rule)"),
    "a wrapped line": (f"""
{TRACE}ValueError: The recipe could not be loaded from any of the places that were
searched for it on shelf 42
""", "that were searched for it on shelf 42"),
}  # fmt: skip

RESOLVERS = {
    "pip": ("""
ERROR: Cannot install jam==1.0 and pie==1.0 because these package versions have conflicting dependencies.

The conflict is caused by:
    jam 1.0 depends on pear<2
    pie 1.0 depends on pear>=2

To fix this you could try to:
""", "jam 1.0 depends on pear<2 pie 1.0 depends on pear>=2"),
    "uv": ("""
error: No solution found when resolving dependencies
  cause: Because there is no version of pear==9 and you require pear==9, we can conclude that your requirements are unsatisfiable.
""", "no version of pear==9"),
    "npm": ("""
npm error code ERESOLVE
npm error ERESOLVE unable to resolve dependency tree
npm error
npm error While resolving: app@1.0.0
npm error Found: pear@1.0.0
npm error
npm error Could not resolve dependency:
npm error peer pear@"^2" from jam@1.0.0
""", 'peer pear@"^2" from jam@1.0.0'),
    "mamba": ("""
error    libmamba Could not solve for environment specs
    The following package could not be installed
    └─ jam is not installable because it requires
       └─ pear >=2, which does not exist (perhaps a missing channel).
critical libmamba Could not solve for environment specs
""", "pear >=2, which does not exist"),
    "conda": ("""
Solving environment: failed

PackagesNotFoundError: The following packages are not available from current channels:

  - pear=9

Current channels:
""", "pear=9"),
    "apt": ("""
The following packages have unmet dependencies:
 jam : Depends: libpear2 (>= 2.1) but it is not installable
E: Unable to correct problems, you have held broken packages.
""", "Depends: libpear2"),
    "dnf": ("""
Error:
 Problem: conflicting requests
  - nothing provides libpear.so.2 needed by jam-1.0-1.x86_64
""", "nothing provides libpear.so.2"),
    "composer": ("""
Your requirements could not be resolved to an installable set of packages.

  Problem 1
    - Root composer.json requires php ^9.0 but your php version (8.2.0) does not satisfy that requirement.
""", "requires php ^9.0"),
    "pub": ("""
Resolving dependencies...
The current Dart SDK version is 3.1.0.

Because jam requires SDK version ^3.5.0, version solving failed.
""", "requires SDK version ^3.5.0"),
}  # fmt: skip

EARLIER = {
    "a child": (f"""
cp: cannot stat 'jam.txt': No such file or directory
{TRACE}subprocess.CalledProcessError: Command '['cp']' returned non-zero exit status 1.
""", "cp: cannot stat 'jam.txt'"),
    "a child's captured output": (f"""
{TRACE}RuntimeError: Command failed with code 2
STDOUT:

STDERR:
ls: cannot access 'jam': No such file or directory
""", "ls: cannot access 'jam'"),
    "a child that gave up": (f"""
ERROR: Could not install pear: Max retries exceeded with url: /pear
{TRACE}AssertionError: Script returned code: 1
""", "Could not install pear"),
    "a pool's worker": (f"""
{TRACE.replace("<module>", "_process_worker")}ValueError: all pans are busy
{TRACE}concurrent.futures.process.BrokenProcessPool: A process in the process pool was terminated abruptly
""", "ValueError: all pans are busy"),
    "a retry": (f"""
Attempt 2 failed: the quota is used up, retrying
Attempt 3 failed: the quota is used up, retrying
{TRACE}RuntimeError: Upload failed after 3 attempts
""", "the quota is used up"),
    "an action's retry": ("""
Upload failed with status: 403
retrying... (0 retries remaining)
##[error]Too many retries.
""", "status: 403"),
    "git": ("""
 ! [rejected]        main -> main (non-fast-forward)
error: failed to push some refs to 'origin'
hint: Updates were rejected.
""", "main (non-fast-forward)"),
    "buildx": ("""
#8 [3/4] RUN pip install pear==9
#8 1.201 ERROR: No matching distribution found for pear==9
#8 ERROR: process "/bin/sh -c pip install pear==9" did not complete successfully: exit code: 1
------
 > [3/4] RUN pip install pear==9:
1.201 ERROR: No matching distribution found for pear==9
------
Dockerfile:3
--------------------
   3 | >>> RUN pip install pear==9
--------------------
ERROR: failed to solve: process "/bin/sh -c pip install pear==9" did not complete successfully: exit code: 1
##[error]buildx failed with: ERROR: failed to solve: process "/bin/sh -c pip install pear==9" did not complete successfully: exit code: 1
""", "No matching distribution found for pear==9"),
    "an action's tool": ("""
[command]/usr/bin/git push origin main
remote: Permission to jam/jar.git denied to the bot.
##[error]The process '/usr/bin/git' failed with exit code 128
""", "Permission to jam/jar.git denied"),
}  # fmt: skip

LINES = {
    "a signal": (f"{TRACE}RuntimeError: the encoder exited with code -11\n", "-11 (SIGSEGV)"),
    "a dump": (
        f"{TRACE}RuntimeError: Request failed: headers: {dict.fromkeys(range(99), 'value')}, body: quota used\n",
        "body: quota used",
    ),
}

WRAPPED = CAUSES | BODIES | RESOLVERS | EARLIER | LINES
