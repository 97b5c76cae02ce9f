# These are the pinned linters of `make install`, so a commit and CI agree.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types_or: [python, markdown]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^src/.*\.py$
        pass_filenames: false
      - id: lint-imports
        name: layers
        entry: .venv/bin/lint-imports --no-cache --no-logo
        language: system
        files: ^src/.*\.py$
        pass_filenames: false
      - id: snakefmt
        name: snakefmt
        entry: .venv/bin/snakefmt
        language: system
        files: (^|/)Snakefile$|\.smk$
