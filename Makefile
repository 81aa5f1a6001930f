PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint schemas

run: .venv/installed
	$(BIN)/lessonrun run lessons
	@for answers in answers/*.jsonl; do \
	  lesson=lessons/$$(basename $$answers .jsonl).ipynb; \
	  printf '\nlessonrun score %s %s\n' $$lesson $$answers; \
	  $(BIN)/lessonrun score $$lesson $$answers --no-sandbox || exit; \
	done

test: .venv/installed
	$(BIN)/pytest -n auto --dist worksteal -rs

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

schemas: .venv/installed
	for name in cell-record result journal-entry question lesson-metadata; do \
	  $(BIN)/lessonrun schema $$name > docs/schemas/$$name.schema.json || exit; \
	done

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@
