PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint requirements.lock
TORCH := $(shell grep '^torch==' requirements.lock)

.PHONY: run retrain quick test lint lock

run: .venv/.base
	@$(BIN)/myna

retrain: .venv/.train
	@$(BIN)/python -m nlp.retrain

quick: .venv/.dev
	$(BIN)/pytest -q -m "not slow"

test: .venv/.dev
	$(BIN)/pytest -q

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins what is installed in .venv.
lock:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > requirements.lock

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

# On Linux, PyPI's torch brings gigabytes of CUDA, so try for the CPU build first: among pip's own
# local wheels, then from PyTorch.
.venv/.train: .venv/.base
	@$(BIN)/pip install --quiet --no-deps --no-index '$(TORCH)' 2>/dev/null \
	  || $(BIN)/pip install --quiet --no-deps --index-url https://download.pytorch.org/whl/cpu '$(TORCH)' \
	  || echo "No CPU-only torch was found, so the larger default build follows." >&2
	$(INSTALL) --editable '.[train]'
	@touch $@

.venv/.dev: .venv/.train
	$(INSTALL) --editable '.[dev]'
	@touch $@
