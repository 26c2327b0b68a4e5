PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

$(BIN)/mumford: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

test: $(BIN)/mumford
	$(BIN)/pytest -n auto

lint: $(BIN)/mumford
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p mumford
