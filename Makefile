# Every target sets up what it needs. It takes Python 3.11 or later, and nothing else.
PYTHON ?= python3
DATA ?= data
POSTS ?= $(DATA)/corpus.parquet

UV := .tools/uv/bin/uv
RUN := $(UV) run --locked
DEV := $(RUN) --all-extras

.PHONY: demo install test lint fix services bench chaos papers bundles

demo: $(UV)
	@$(RUN) --no-dev tonfall demo $(ARGS)

install: $(UV)
	$(UV) sync --locked --no-dev --inexact

test: $(UV)
	$(DEV) pytest $(ARGS)

lint: $(UV)
	$(DEV) ruff check .
	$(DEV) ruff format --check .
	$(DEV) mypy
	$(DEV) lint-imports

fix: $(UV)
	$(RUN) ruff check --fix .
	$(RUN) ruff format .

services: $(UV)
	@$(RUN) python -m tests.support.services

bench: $(UV)
	$(DEV) --group bench python -m benchmarks --posts $(POSTS) \
		$(if $(wildcard $(DATA)/germeval),--data $(DATA)) $(ARGS)

chaos: $(UV)
	$(RUN) python -m benchmarks.chaos $(ARGS)

papers: $(UV)
	$(DEV) python -m benchmarks.papers --data $(DATA) $(ARGS)

# Rebuilds the three shipped bundles under build/. Run it again to resume.
TRAIN := $(DEV) tonfall train --data $(DATA) --exclude tests/cases/text.jsonl
bundles: build/fast
build/vectors: | $(UV)
	$(TRAIN) --arch vectors --corpus $(POSTS) --out $@
build/accurate: | build/vectors
	$(TRAIN) --arch accurate --vectors build/vectors --out $@
build/fast: | build/accurate
	$(TRAIN) --arch fast --vectors build/vectors --teacher build/accurate --corpus $(POSTS) --out $@

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet uv
