PYTHON ?= python3
BIN := .venv/bin

.PHONY: platforms demo test lint

$(BIN)/mumford: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

test: $(BIN)/mumford
	$(BIN)/pytest -n auto

platforms: $(BIN)/mumford
	CI=1 $(BIN)/pytest -m 'slow or not slow' tests/folder/test_platforms.py tests/folder/windows.py

lint: $(BIN)/mumford
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p mumford
