"""Builds the sdist and, from it, the wheel; installs and runs that outside the checkout."""

import json
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

PROJECT = Path(__file__).parent.parent.resolve()
FOLDERS = {"logtui": "logtui", "parsers": "logtui/parsers", "tui": "logtui/tui"}
OPEN_THE_VIEWER = """
import asyncio, sys
from logtui.loading.log import Log
from logtui.sources.opening import open_inputs
from logtui.tui.app import LogApp
from logtui.tui.viewer import Start, Viewer

async def main():
    app = LogApp(Viewer(Log(open_inputs(sys.argv[1:])), Start()))
    async with app.run_test() as pilot:
        while "FAILED" not in app.canvas.rows[0].text:
            await pilot.pause(0.05)

asyncio.run(main())
"""


def sources() -> set[str]:
    return {
        f"{installed}/{path.relative_to(PROJECT / folder).as_posix()}"
        for folder, installed in FOLDERS.items()
        for pattern in ("*.py", "*.json", "*.tcss", "py.typed")
        for path in (PROJECT / folder).rglob(pattern)
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:

        def run(*command: str | Path) -> bytes:
            done = subprocess.run(command, cwd=temporary, capture_output=True, timeout=900)
            if done.returncode:
                sys.exit(f"{command} failed:\n{(done.stdout + done.stderr).decode()}")
            return done.stdout

        run(sys.executable, "-m", "build", "--outdir", temporary, PROJECT)
        [wheel] = Path(temporary).glob("*.whl")
        held = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
        pages = {name for name in held if name.endswith("/share/man/man1/logtui.1")}
        if not pages:
            sys.exit("the wheel has no man page")
        held -= pages
        if held != sources():
            sys.exit(f"the wheel and the sources differ in: {sorted(held ^ sources())}")

        venv.create(environment := Path(temporary) / "venv", with_pip=True)
        run(environment / "bin" / "python", "-m", "pip", "install", wheel)
        # A user's own modules of these names must not shadow ours.
        for name in ("parsers.py", "tui.py"):
            (Path(temporary) / name).write_text("raise ImportError('shadowed')\n")
        sample = PROJECT / "sample_logs" / "pytorch-failing.log"
        report = json.loads(run(environment / "bin" / "logtui", sample, "--json"))
        if report["failures"][0]["kind"] != "out-of-memory":
            sys.exit(f"the installed command found {report['failures'][0]}")
        run(environment / "bin" / "python", "-c", OPEN_THE_VIEWER, sample)
    print(f"{wheel.name} holds all {len(held)} source files, installs and runs")


if __name__ == "__main__":
    main()
