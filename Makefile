PYTHON ?= python3
BIN := .venv/bin
CORPUS := ../shared/corpus
# The tests start logtui hundreds of times, and compiling it takes longer than most of those runs.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo follow quick test corpus lint wheel benchmark screenshot man

demo: .venv/test.installed
	$(BIN)/logtui sample_logs/pytorch-failing.log

follow: .venv/test.installed
	$(BIN)/logtui -- $(BIN)/python scripts/replay.py sample_logs/pytorch-failing.log

quick: .venv/test.installed
	$(BIN)/python -m pytest -n 2 -q --quick -m 'not slow and not corpus'

test: .venv/test.installed
	$(BIN)/python -m pytest -n 2

corpus: .venv/test.installed
	$(BIN)/python $(CORPUS)/../tools/score --command $(BIN)/logtui --quiet $(dir $(wildcard $(CORPUS)/*/expected.jsonl))
	$(BIN)/python -m pytest -n 2 -m corpus

lint: .venv/test.installed .venv/lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: .venv/lint.installed
	$(BIN)/python scripts/check_wheel.py

screenshot: .venv/test.installed
	$(BIN)/python scripts/screenshot.py

man: .venv/lint.installed
	$(BIN)/python scripts/man_page.py

benchmark: .venv/test.installed
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/%.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
