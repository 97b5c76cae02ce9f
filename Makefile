PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
NEURAL_INSTALLED := .venv/installed-neural
DOCS_INSTALLED := .venv/installed-docs
export PATH := $(CURDIR)/$(BIN):$(PATH)

# Snakemake keeps only the last --config, so the paper's keys join the user's.
PAPER := --config preset=paper predictions=archive
PAPER_ARGS = $(if $(filter --config,$(ARGS)),$(subst --config ,$(PAPER) ,$(ARGS)),$(ARGS) $(PAPER))

# The workers are the parallelism, and a library's idle threads would only spin.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python
PYTEST := -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: all paper neural install install-neural test test-quick lint docs reference pictures lock help

all: $(INSTALLED) ## Train the quick study, and write its report (the default)
	@$(BIN)/deferlab run $(ARGS)

paper: $(INSTALLED) ## Draw both papers from the shipped results, with no training
	@$(BIN)/deferlab run $(PAPER_ARGS)

neural: $(NEURAL_INSTALLED) ## Train the networks of Toure and Stephens, and write their report
	@$(BIN)/deferlab run neural $(ARGS)

install: $(INSTALLED) ## Install the pinned environment in .venv

install-neural: $(NEURAL_INSTALLED) ## Add what images and networks need

test: $(NEURAL_INSTALLED) ## Run the tests, and report their coverage
	$(ONE_THREAD) $(PYTEST) --cov $(ARGS)

test-quick: $(NEURAL_INSTALLED) ## Run the tests that need no workflow or long simulation
	$(ONE_THREAD) $(PYTEST) -m "not slow" $(ARGS)

lint: $(NEURAL_INSTALLED) ## Check the style, the types and the layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

docs: $(DOCS_INSTALLED) ## Build the manual into site/
	$(BIN)/sphinx-build --conf-dir docs/tools --fresh-env --fail-on-warning --quiet . site
	@cp site/README.html site/index.html
	@echo "The manual starts at site/index.html"

reference: $(INSTALLED) ## Rewrite the config's schema, and the pages on the flags and the keys
	$(BIN)/python -m deferlab.config > workflow/schemas/config.schema.yaml
	$(BIN)/python docs/tools/reference.py

pictures: $(INSTALLED) ## Draw the manual's pictures again (needs chromium)
	$(BIN)/python docs/tools/pictures.py

# One version of each package serves every Python, so results do not depend on it.
LOCK := uv pip compile pyproject.toml envs/xgboost.in --override envs/xgboost.in \
	--extra dev --universal --python-version 3.11 --quiet \
	--fork-strategy fewest --generate-hashes --no-header --no-annotate
# An extra's lock holds only what it adds to the first.
ONLY_ADDED := --constraint envs/requirements.txt \
	$$(sed -n 's/==.*//; s/^[a-z]/--no-emit-package=&/p' envs/requirements.txt)
lock: ## Rewrite the pins from pyproject.toml (needs uv)
	$(LOCK) --output-file envs/requirements.txt
	$(LOCK) --extra neural $(ONLY_ADDED) --output-file envs/requirements-neural.txt
	$(LOCK) --extra docs $(ONLY_ADDED) --output-file envs/requirements-docs.txt
	$(PYTHON) envs/conda_from_lock.py envs/requirements.txt > envs/environment.yaml
	$(PYTHON) envs/conda_from_lock.py envs/requirements.txt envs/requirements-neural.txt \
		> envs/environment-neural.yaml

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-15s %s\n", $$1, $$2}' Makefile
	@echo
	@echo 'ARGS goes to Snakemake, or to pytest: make ARGS="fig3 --config preset=smoke"'

# The pins are complete. Left to resolve them, an older pip takes a package with an extra for an
# unpinned one, and fails once a newer release is out.
PINNED := $(BIN)/pip install --quiet --require-hashes --no-deps
# pip cannot know that xgboost-cpu is xgboost: see envs/xgboost.in. Any other complaint fails.
CHECK_PINS := ! $(BIN)/pip check 2>&1 | grep -E ' (requires|has requirement|is not supported) ' \
	| grep -v '^deferlab .* requires xgboost, which is not installed'

$(INSTALLED): envs/requirements.txt pyproject.toml src/deferlab/__init__.py
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 14) else "The pinned environment needs Python 3.11 to 3.13: make PYTHON=...")'
	@echo "Installing the pinned environment in .venv (a few minutes, once)"
	@$(PYTHON) -m venv .venv
	@$(PINNED) --requirement envs/requirements.txt \
		|| { echo "The pins have wheels for Linux with glibc 2.28 or newer, and for macOS on arm64."; exit 1; }
	@$(BIN)/python -c 'import xgboost' 2>/dev/null \
		|| { echo "XGBoost does not load. On macOS it needs OpenMP: brew install libomp"; exit 1; }
	@$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	@$(CHECK_PINS)
	@$(BIN)/python -m compileall -q src
	@touch $@

$(NEURAL_INSTALLED): envs/requirements-neural.txt $(INSTALLED)
	@echo "Adding the neural extra to .venv (once)"
	@$(PINNED) --requirement envs/requirements-neural.txt
	@$(CHECK_PINS)
	@touch $@

$(DOCS_INSTALLED): envs/requirements-docs.txt $(INSTALLED)
	@echo "Adding the docs extra to .venv (once)"
	@$(PINNED) --requirement envs/requirements-docs.txt
	@$(CHECK_PINS)
	@touch $@
