PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

# The tests start many processes, and each would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: serve build test lint tools messages

serve: $(VENV)/.installed ## Build the site of runs/ and preview it
	$(BIN)/evalpress serve

build: $(VENV)/.installed ## Build the site into public/
	$(BIN)/evalpress build

test: lint tools ## Everything that CI checks
	$(BIN)/pytest -q -n auto --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

tools: $(VENV)/.dev
	sh tests/install-tools.sh $(BIN)

messages: $(VENV)/.dev ## Bring the translations in site_src/locales/ up to date with the source
	$(BIN)/python -m tests.site.messages

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.installed
