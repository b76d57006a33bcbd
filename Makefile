PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
BUDGET ?= standard
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/.ready
TREE := build/typed/featsift

ifneq ($(wildcard ../shared/data),)
export FEATSIFT_MIRROR ?= $(abspath ../shared/data)
endif

.PHONY: demo test lint bench ui results figures verify reproduce-table2 reproduce-all requirements

demo: $(READY)
	$(BIN)/python scripts/demo.py

# An environment of another Python is made anew.
$(READY): requirements.txt pyproject.toml .python-version | $(TREE)
	$(PYTHON) -m venv $$(grep -qs '^version.* = $(PYTHON_VERSION)' .venv/pyvenv.cfg || echo --clear) .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

# A process for each core, so libraries get one thread.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=logical --maxprocesses=4 --dist=worksteal

# Type checkers and editors need the installed shape, in which six folders are one package.
$(TREE): fs
	rm -rf build/typed && mkdir -p $@
	cd $@ && ln -s ../../../fs/* $(addprefix ../../../,baselines configs datasets experiments results) .
	cd build/typed && ln -s ../../scripts .

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd build/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache \
		-p featsift -p scripts
	cd build/typed && ../../$(BIN)/lint-imports --config ../../pyproject.toml --no-cache

bench: $(READY)
	$(BIN)/python scripts/bench.py $(ARGS)

ui: $(READY)
	$(BIN)/featsift ui

reproduce-table2: reproduce-gradenfs-table2

reproduce-all: $(subst /,-,$(patsubst configs/exhibit/%.yaml,reproduce-%,$(wildcard configs/exhibit/*/*.yaml)))

reproduce-gradenfs-%: $(READY)
	$(BIN)/featsift reproduce gradenfs/$* --budget $(BUDGET) $(ARGS)

reproduce-gfs-%: $(READY)
	$(BIN)/featsift reproduce gfs/$* --budget $(BUDGET) $(ARGS)

reproduce-benchmark-%: $(READY)
	$(BIN)/featsift reproduce benchmark/$* --budget $(BUDGET) $(ARGS)

results: $(READY)
	$(BIN)/python scripts/results.py $(ARGS)

verify: $(READY)
	$(BIN)/python scripts/verify.py $(ARGS)

figures: $(READY)
	$(BIN)/python scripts/results.py --draw-only

# Pin what a fresh install of the project resolves to.
requirements:
	rm -rf build/pins && $(PYTHON) -m venv build/pins
	build/pins/bin/pip install --quiet '.[dev]'
	build/pins/bin/pip freeze --all --exclude featsift --exclude pip | grep -v -E '^(nvidia|cuda|triton)' \
		| sed -E 's/\+cpu$$//; s/^xgboost(-cpu)?(==.*)/xgboost-cpu\2; sys_platform != "darwin"\nxgboost\2; sys_platform == "darwin"/' > requirements.txt
