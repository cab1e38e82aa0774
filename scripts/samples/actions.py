"""Writes a made-up GitHub Actions job in the runner's raw log format."""

import random
from datetime import datetime, timedelta

WORKSPACE = "/home/runner/work/pytorch/pytorch"


class ActionsJob:
    def __init__(self, start: str) -> None:
        self.now = datetime.fromisoformat(start)
        self.random = random.Random(start)
        self.lines: list[str] = []

    def say(self, *texts: str) -> None:
        for line in (line for text in texts for line in text.split("\n")):
            self.wait(self.random.uniform(2e-5, 4e-4))
            self.lines.append(f"{self.now:%Y-%m-%dT%H:%M:%S.%f}{self.random.randrange(10)}Z {line}")

    def wait(self, seconds: float) -> None:
        self.now += timedelta(seconds=seconds)

    def digits(self, count: int) -> str:
        return "".join(self.random.choices("0123456789abcdef", k=count))

    def group(self, title: str, *texts: str) -> None:
        self.say(f"##[group]{title}", *texts, "##[endgroup]")

    def run(self, *script: str, **environment: str) -> None:
        shown = [f"\x1b[36;1m{line}\x1b[0m" for line in script]
        variables = [f"  {name}: {value}" for name, value in environment.items()]
        heading = ["env:"] if variables else []
        self.group(f"Run {script[0]}", *shown, "shell: /usr/bin/bash -e {0}", *heading, *variables)

    def set_up(self, name: str) -> None:
        self.say("Current runner version: '2.328.0'", "Runner name: 'gpu-runner-07'")
        self.group("GITHUB_TOKEN Permissions", "Contents: read", "Metadata: read")
        self.say("Prepare workflow directory", "Prepare all required actions")
        self.wait(1.8)
        self.say(f"Download action repository 'actions/checkout@v4' (SHA:{self.digits(40)})")
        self.say(f"Complete job name: {name}")
        self.group("Run actions/checkout@v4", "with:", "  fetch-depth: 1", "  submodules: false")
        self.group("Fetching the repository", "[command]/usr/bin/git fetch --depth=1 origin")
        self.wait(14)
        self.group(
            "Checking out the ref",
            "[command]/usr/bin/git checkout --force FETCH_HEAD",
            f"HEAD is now at {self.digits(9)} Overlap the all-gather with the forward pass",
        )

    def install(self, *packages: str) -> None:
        self.run("python -m pip install -r requirements-ci.txt")
        for package in packages:
            name, _, version = package.rpartition("-")
            self.wait(self.random.uniform(0.4, 3))
            self.say(f"Collecting {name}=={version}")
            self.say(f"  Using cached {name.replace('-', '_')}-{version}-py3-none-any.whl")
        self.wait(21)
        self.say(f"Successfully installed {' '.join(packages)}")

    def complete(self) -> str:
        self.say("Post job cleanup.", "[command]/usr/bin/git version", "git version 2.43.0")
        self.wait(0.9)
        self.say("Cleaning up orphan processes")
        return "\n".join(self.lines) + "\n"
