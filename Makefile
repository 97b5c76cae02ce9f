PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: all install test lint lock schema

# Pass Snakemake arguments as ARGS: make ARGS="fig3 --config preset=smoke"
all: $(INSTALLED)
	@$(BIN)/snakemake $(ARGS) --quiet rules host reason

install: $(INSTALLED)

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

schema: $(INSTALLED)
	$(BIN)/python -m deferlab.config > workflow/schemas/config.schema.yaml

# Needs uv. One version of each package serves every Python, so results do not depend on it.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --quiet \
		--fork-strategy fewest --generate-hashes --no-header --no-annotate \
		--output-file envs/requirements.txt
	$(PYTHON) envs/conda_from_lock.py > envs/environment.yaml

$(INSTALLED): envs/requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("deferlab needs Python 3.11 or newer: make PYTHON=..." if sys.version_info < (3, 11) else 0)'
	@echo "Installing the pinned environment in .venv (a few minutes, once)"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --require-hashes --requirement envs/requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@
