PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint generate faults bench constraints

demo: .venv/base ## The whole job on generated data
	$(BIN)/tickertone demo

test: .venv/dev ## Every test; those that lack a server say what to install
	$(BIN)/pytest $(PYTEST_ARGS)

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

generate: .venv/dev ## schemas/, db/schema.sql and docs/commands.md
	$(BIN)/python -m scripts.generate

faults: .venv/dev ## Kill workers and servers, then compare with a clean replay
	$(BIN)/python -m tests.faults

bench: .venv/bench ## Time tickertone beside its peers
	$(BIN)/python -m benchmarks

constraints: .venv/dev ## Pin what is installed
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed")'
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) . && touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev,finbert,lm,yahoo]' && touch $@

.venv/bench: .venv/dev
	$(INSTALL) '.[bench]' && touch $@
