"""Rewrites three of the sample logs: `python -m scripts.samples`. Needs pytest-rerunfailures."""

from pathlib import Path

from scripts.samples import pytest_run, pytorch_job

SAMPLES = Path(__file__).resolve().parents[2] / "sample_logs"

(SAMPLES / "pytorch-failing.log").write_text(pytorch_job.write(failing=True), newline="\n")
(SAMPLES / "green-job.log").write_text(pytorch_job.write(failing=False), newline="\n")
(SAMPLES / "pytest.log").write_text(pytest_run.write(), newline="\n")
