PYTHON ?= python3
BIN := .venv/bin
# Without npm, the tests that need it are skipped with a message.
NODE_MODULES := $(if $(shell command -v npm),node_modules/.installed)
PARALLEL_PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal

.PHONY: run dev site lint test-fast test bench

run: .venv/run
	$(BIN)/python -m oracle_ui.cli $(ARGS)

# Restarts the server on every save. An open tab reconnects, and reloads if a script or style sheet changed.
dev: .venv/dev
	$(BIN)/watchfiles "$(BIN)/python -m oracle_ui.cli --server.headless=true $(ARGS)" app.py pages oracle_ui oracle_core

site: .venv/site
	$(BIN)/python -m scripts.site $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

test-fast: lint $(NODE_MODULES)
	@$(PARALLEL_PYTEST) -m "not browser and not slow" $(ARGS)

# A browser test occupies two cores already, and could time out beside another, so those run one at a time.
# With ARGS, only the tests that it selects run, in one process.
test: lint $(NODE_MODULES)
ifdef ARGS
	@$(BIN)/pytest $(ARGS)
else
	@$(PARALLEL_PYTEST) -m "not browser"
	@$(BIN)/pytest -m browser
endif

bench: .venv/dev
	$(BIN)/python -m benchmarks $(ARGS)

.venv/run: requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@

.venv/site .venv/dev: .venv/run pyproject.toml
	$(BIN)/pip install --quiet --editable '.[$(@F)]'
	touch $@

node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund --loglevel=error
	touch $@
