PINNED_PYTHON := python$(shell cat .python-version)
# The interpreter is run, because a version manager's shim can be on PATH without it.
PYTHON ?= $(shell $(PINNED_PYTHON) -c '' 2>/dev/null && echo $(PINNED_PYTHON) || echo python3)
HOST ?= 127.0.0.1
PORT ?= 8000
BIN := .venv/bin
STYLES = $(shell find static -name '*.css')
SCRIPTS = $(shell find static -name '*.js')
BEAUTIFY_CSS := $(BIN)/css-beautify --indent-size 2 --end-with-newline
BEAUTIFY_JS := $(BIN)/js-beautify --indent-size 2 --end-with-newline --brace-style=collapse,preserve-inline

.PHONY: run install test test-slow lint format pins

run: install
	@$(BIN)/eleusis serve --host $(HOST) --port $(PORT)

install: .venv/installed

test: .venv/installed-dev
	@$(BIN)/python -m tests.chromium
	$(BIN)/pytest -q -m "not slow" --numprocesses auto --maxprocesses 4 --dist loadfile

# Most browser tests, and those that need PostgreSQL, Redis, nginx, Firefox, WebKit or Python 3.15. See .ci/run.
test-slow: .venv/installed-dev
	@$(BIN)/python -m tests.chromium
	$(BIN)/pytest -q -m slow --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: .venv/installed-dev
	$(BIN)/ruff check . .ci
	$(BIN)/ruff format --check . .ci
	$(BIN)/djangofmt --check templates
	@for file in $(STYLES); do $(BEAUTIFY_CSS) $$file | diff -u $$file - || exit 1; done
	@for file in $(SCRIPTS); do $(BEAUTIFY_JS) $$file | diff -u $$file - || exit 1; done
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed-dev
	$(BIN)/ruff format . .ci
	$(BIN)/djangofmt templates
	$(BEAUTIFY_CSS) --replace $(STYLES)
	$(BEAUTIFY_JS) --replace $(SCRIPTS)

# Pins every dependency again, after a change to pyproject.toml. verifiers needs an older openai, and so its own file.
pins: .venv/installed-dev
	$(BIN)/uv pip compile pyproject.toml --extra cluster --extra dev --extra hub --universal --python-version 3.14 --upgrade \
		--no-annotate --no-header --quiet --output-file constraints.txt
	$(BIN)/uv pip compile pyproject.toml --extra verifiers --universal --python-version 3.14 --upgrade \
		--no-annotate --no-header --quiet --output-file constraints-verifiers.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("Eleusis needs Python 3.14 or later. Name one with: make PYTHON=/path/to/python")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[cluster,dev,hub]'
	@touch $@ .venv/installed
