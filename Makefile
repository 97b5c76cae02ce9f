PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
NEURAL_INSTALLED := .venv/installed-neural
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: all install neural test lint lock schema

# Pass Snakemake arguments as ARGS: make ARGS="fig3 --config preset=smoke"
all: $(INSTALLED)
	@$(BIN)/snakemake $(ARGS) --quiet rules host reason

install: $(INSTALLED)

neural: $(NEURAL_INSTALLED)
	@$(BIN)/snakemake neural $(ARGS) --quiet rules host reason

test: $(NEURAL_INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(NEURAL_INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

schema: $(INSTALLED)
	$(BIN)/python -m deferlab.config > workflow/schemas/config.schema.yaml

# Needs uv. One version of each package serves every Python, so results do not depend on it.
# The extra's lock holds only what it adds to the first.
LOCK := uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --quiet \
	--fork-strategy fewest --generate-hashes --no-header --no-annotate
lock:
	$(LOCK) --output-file envs/requirements.txt
	$(LOCK) --extra neural --constraint envs/requirements.txt \
		$$(sed -n 's/==.*//; s/^[a-z]/--no-emit-package=&/p' envs/requirements.txt) \
		--output-file envs/requirements-neural.txt
	$(PYTHON) envs/conda_from_lock.py envs/requirements.txt > envs/environment.yaml
	$(PYTHON) envs/conda_from_lock.py envs/requirements.txt envs/requirements-neural.txt \
		> envs/environment-neural.yaml

$(INSTALLED): envs/requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 14) else "The pinned environment needs Python 3.11 to 3.13: make PYTHON=...")'
	@echo "Installing the pinned environment in .venv (a few minutes, once)"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --require-hashes --requirement envs/requirements.txt \
		|| { echo "The pins have wheels for Linux with glibc 2.28 or newer, and for macOS on arm64."; exit 1; }
	@$(BIN)/python -c 'import xgboost' 2>/dev/null \
		|| { echo "XGBoost does not load. On macOS it needs OpenMP: brew install libomp"; exit 1; }
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@

$(NEURAL_INSTALLED): envs/requirements-neural.txt $(INSTALLED)
	@echo "Adding the neural extra to .venv (once)"
	$(BIN)/pip install --quiet --require-hashes --requirement envs/requirements.txt \
		--requirement envs/requirements-neural.txt
	@touch $@
