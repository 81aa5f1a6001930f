PYTHON ?= python3
BIN := .venv/bin
# uv installs ten times as fast as pip, but does not know of a mirror that only pip is set to use.
install = $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --editable $(1) \
  || $(BIN)/python -m pip install --quiet --editable $(1)

.PHONY: run test test-slow test-oldest lint bundle schemas

run: .venv/installed
	$(BIN)/lessonrun run lessons
	@for answers in answers/*.jsonl; do \
	  lesson=lessons/$$(basename $$answers .jsonl).ipynb; \
	  printf '\nlessonrun score %s %s\n' $$lesson $$answers; \
	  $(BIN)/lessonrun score $$lesson $$answers --no-sandbox || exit; \
	done

test: .venv/dev
	$(BIN)/pytest -n auto --dist worksteal -rs -m 'not slow'

# Browsers, other tools, language models, a cluster, and whole classes.
test-slow: .venv/dev frontend/node_modules
	$(BIN)/pytest -n auto --dist worksteal -rs -m 'slow $(EXCEPT)'

# The main job, with the oldest version of each dependency that pyproject.toml allows.
test-oldest: .venv/dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .oldest
	$(BIN)/uv pip install --quiet --python .oldest --compile-bytecode --resolution lowest-direct --editable . \
	  'hypothesis>=6.100' 'pytest-timeout>=2.3' 'pytest-xdist>=3.5'
	.oldest/bin/pytest -n auto -rs tests/test_main_job.py

lint: .venv/dev frontend/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	cd frontend && npm run --silent lint

# Rebuilds the committed browser code, and has JupyterLab load it from this checkout.
bundle: .venv/dev frontend/node_modules
	rm -rf frontend/lib src/lessonrun/learner/bundles/*/* src/lessonrun/*/*/bundle
	cd frontend && PATH="$(CURDIR)/$(BIN):$$PATH" npm run --silent build
	rm -rf .venv/share/jupyter/labextensions/lessonrun
	cp -R src/lessonrun/learner/bundles/lab .venv/share/jupyter/labextensions/lessonrun

schemas: .venv/installed
	for name in cell-record result journal-entry question lesson-metadata; do \
	  $(BIN)/lessonrun schema $$name > docs/schemas/$$name.schema.json || exit; \
	done

frontend/node_modules: frontend/package-lock.json
	cd frontend && npm ci --silent
	@touch $@

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(call install,.)
	$(BIN)/python -m compileall -q -j0 src
	@touch $@

.venv/dev: .venv/installed
	$(call install,'.[dev]')
	@touch $@
