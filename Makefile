PYTHON ?= python3
BIN := .venv/bin

HEADLINE := jac1271 glv128c x25519 p256
GENERATED_BYTES := 8000000
DERIVED := double,mixed,add,co-z,half
MINUTES ?= 20

.PHONY: verify test-slow test-thorough fuzz generate derive check-generated platforms demo test lint

$(BIN)/mumford: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

test: $(BIN)/mumford
	$(BIN)/pytest -n auto --dist loadfile -m 'not slow and not thorough'

test-slow: $(BIN)/mumford
	$(BIN)/pytest -n auto --dist loadfile -m 'slow and not thorough'

test-thorough: $(BIN)/mumford
	$(BIN)/pytest -n auto --dist loadfile -m thorough

fuzz: $(BIN)/mumford
	$(BIN)/python -m tests.fuzz --minutes $(MINUTES)

# ONLY names curves. Without it, every shipped one is proved.
verify: $(BIN)/mumford
	$(BIN)/python -m tests.verify.shipped $(ONLY)
	$(BIN)/python -m tests.features.published $(ONLY)
	$(BIN)/python -m tests.edwards.published $(ONLY)
	$(BIN)/python -m tests.endomorphisms.published $(ONLY)

generate: $(BIN)/mumford
	for curve in $(HEADLINE); do $(BIN)/mumford build $$curve -o generated/$$curve || exit; done
	$(BIN)/python -m bench.avanzi

# The shipped formulas of genus 3's default system. No command writes over a shipped file, so they are moved there.
derive: $(BIN)/mumford
	mkdir -p build
	$(BIN)/mumford derive --coordinates Weighted3 --operations $(DERIVED) -o build/weighted_derived.law
	mv build/weighted_derived.law formulas/genus3/

check-generated: $(BIN)/mumford
	for curve in $(HEADLINE); do $(BIN)/mumford build $$curve -o generated/$$curve --check || exit; done
	test $$(find generated -type f -exec cat {} + | wc -c) -lt $(GENERATED_BYTES)

platforms: $(BIN)/mumford
	CI=1 $(BIN)/pytest -m 'slow or not slow' tests/package/test_platforms.py tests/package/windows.py

lint: $(BIN)/mumford
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p mumford -p bench
	$(BIN)/lint-imports --no-cache

.PHONY: bench papers tune

demo: $(BIN)/mumford
	$(BIN)/python -m bench.demo

# ONLY names tables or curves, and WRITE=1 puts the tables in docs/.
bench: $(BIN)/mumford
	$(BIN)/python -m bench --only '$(ONLY)' $(if $(WRITE),--write)

papers: $(BIN)/mumford
	$(BIN)/python -m bench --papers --only '$(ONLY)' --write

CURVES ?= jac1271 glv128c p256 secp256k1 bls12_381 p384 p521 x25519 x448 bls12_381_g2 fourq ed25519
BUDGET ?= 60

# VECTORS=1 refreshes only the entries of vector kernels.
tune: $(BIN)/mumford
	for curve in $(CURVES); do $(BIN)/mumford tune $$curve --batch $(if $(VECTORS),--vector-only) --seconds $(BUDGET) \
		-o formulas/curves/$$curve.tune || exit; done
