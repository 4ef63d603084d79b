# Every target sets up what it needs in .venv. Choose the interpreter with `make run PYTHON=python3.13`.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
CONDA := micromamba create --yes --quiet --override-channels --channel conda-forge

.PHONY: run test oldest newest firefox wine lint bench screenshots requirements chromium

run: .venv/has-runtime
	$(BIN)/python app.py $(ARGS)

test: chromium
	$(BIN)/python -m pytest -n 2 --dist worksteal $(ARGS)

oldest: | $(BIN)/python
	$(INSTALL) uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/oldest
	$(BIN)/uv pip install --quiet --python .venv/oldest --resolution lowest-direct --requirement pyproject.toml
	.venv/oldest/bin/python -m tests.main_job

newest: | $(BIN)/python
	$(INSTALL) uv
	$(CONDA) --prefix $(CURDIR)/.venv/newest python=3.15
	$(BIN)/uv pip install --quiet --python .venv/newest/bin/python --only-binary :all: --requirement requirements.txt
	.venv/newest/bin/python -m tests.main_job

firefox: .venv/has-test
	$(INSTALL) selenium
	$(CONDA) --prefix $(CURDIR)/.venv/firefox firefox geckodriver
	PATH="$(CURDIR)/.venv/firefox/bin:$$PATH" $(BIN)/python -m tests.browser.in_firefox $(ARGS)

wine: | $(BIN)/python
	bash tests/under_wine.sh

lint: .venv/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-bench chromium
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: chromium
	$(BIN)/python -m tests.browser.screenshots

# Keeps the pins that still fit pyproject.toml; `make requirements ARGS=--upgrade` moves them all.
requirements: | $(BIN)/python
	$(INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make requirements" --output-file requirements.txt $(ARGS)

# A failure here is not fatal: without a browser, the tests that need one say so.
chromium: .venv/has-test
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && { { apt-get update -qq && apt-get install -qq -y chromium; } \
			|| dnf install -q -y chromium || apk add -q chromium; }; } \
		|| $(BIN)/python -m playwright install chromium \
		|| echo "Chromium could not be installed, so the browser tests cannot run."

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: name one with PYTHON=")'
	$(PYTHON) -m venv .venv

.venv/has-runtime: requirements.txt | $(BIN)/python
	@echo "Installing the dependencies in .venv; this takes a minute the first time."
	$(INSTALL) --requirement requirements.txt
	@touch $@

.venv/has-%: pyproject.toml .venv/has-runtime
	$(INSTALL) --constraint requirements.txt --editable ".[$*]"
	@touch $@
