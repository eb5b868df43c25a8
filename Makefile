VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
VENV := .venv/python-$(VERSION)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint generate faults bench constraints passwords

demo: .venv/base ## The whole job on generated data
	$(BIN)/tickertone demo

test: .venv/dev ## Every test; those that lack a server say what to install
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder $(PYTEST_ARGS)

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

passwords: ## Add the random passwords that Docker Compose needs to .env
	@umask 077; for name in POSTGRES READER GRAFANA; do \
		grep -qs "^$${name}_PASSWORD=" .env || \
		printf '\n%s_PASSWORD=%s\n' $$name $$(od -An -N18 -tx1 /dev/urandom | tr -d ' \n') >> .env; \
	done

# An environment of another version is replaced.
$(VENV):
	@if $(PYTHON) -c '' 2>/dev/null; then $(PYTHON) -m venv --clear .venv; \
	elif command -v uv >/dev/null; then uv venv --quiet --clear --seed --python $(VERSION) .venv; \
	else echo "Python $(VERSION) is needed: install it, or uv (pipx install uv), which fetches it." >&2; \
		exit 1; fi
	@touch $@

.venv/base: pyproject.toml constraints.txt $(VENV)
	$(INSTALL) . && touch $@

.venv/dev: pyproject.toml constraints.txt $(VENV)
	$(INSTALL) '.[dev,finbert,lm,yahoo]' && touch $@

.venv/bench: .venv/dev
	$(INSTALL) '.[bench]' && touch $@
