# Every target sets up what it needs in .venv. It takes Python 3.14 and a C++ compiler.
# PYTHON only installs uv, which takes the version for .venv from .python-version.
PYTHON ?= python3
DATA ?= data
POSTS ?= $(DATA)/corpus.parquet

UV := .tools/uv/bin/uv
BIN := .venv/bin
# Where Python may not write bytecode, every start would compile all it imports.
COMPILE := $(BIN)/python -m compileall -q models training worker
INSTALL_ANYWHERE := $(UV) pip install --quiet --compile-bytecode
INSTALL := $(INSTALL_ANYWHERE) --python $(BIN)/python --constraints requirements.lock
EVERYTHING := --editable ".[accurate,train]" --group dev

.PHONY: demo install develop test lint fix lock services bench chaos papers bundles

demo: install
	@$(BIN)/tonfall demo $(ARGS)

install: $(UV) $(BIN)/python
	@$(INSTALL) --editable .
	@$(COMPILE)

develop: $(UV) $(BIN)/python
	$(INSTALL) $(EVERYTHING)
	$(COMPILE)

test: develop
	$(BIN)/pytest $(ARGS)

lint: develop
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

fix: develop
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

lock: $(UV)
	$(UV) pip compile --quiet pyproject.toml --all-extras --group dev --group bench --universal \
		--no-annotate --no-header --output-file requirements.lock $(ARGS)

services: $(UV) $(BIN)/python
	@$(INSTALL) trustme
	@$(BIN)/python -m tests.support.services

bench: develop
	$(INSTALL) $(EVERYTHING) --group bench
	$(UV) venv --quiet --allow-existing .tools/quix
	$(INSTALL_ANYWHERE) --python .tools/quix --editable . --group quix
	$(BIN)/python -m benchmarks --posts $(POSTS) $(if $(wildcard $(DATA)/germeval),--data $(DATA)) $(ARGS)

chaos: develop
	$(BIN)/python -m benchmarks.chaos $(ARGS)

papers: develop
	$(BIN)/python -m benchmarks.papers --data $(DATA) $(ARGS)

# Rebuilds the three shipped bundles under build/. Run it again to resume.
TRAIN := $(BIN)/tonfall train --data $(DATA) --exclude tests/cases/text.jsonl
bundles: build/fast
build/vectors: | develop
	$(TRAIN) --arch vectors --corpus $(POSTS) --out $@
build/accurate: | build/vectors
	$(TRAIN) --arch accurate --vectors build/vectors --corpus $(POSTS) --out $@
build/fast: | build/accurate
	$(TRAIN) --arch fast --vectors build/vectors --teacher build/accurate --corpus $(POSTS) --out $@

$(UV):
	@echo "Setting up .venv…" >&2
	@$(PYTHON) -m venv .tools/uv
	@.tools/uv/bin/pip install --quiet uv

$(BIN)/python: | $(UV)
	@$(UV) venv --quiet .venv
