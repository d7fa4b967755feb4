PYTHON ?= python3
# `make test ENV=$CONDA_PREFIX` uses an environment that is already set up.
ENV ?= .venv
BIN = $(ENV)/bin
OWN_ENV = $(filter .venv,$(ENV))

# The arrays here are small, so more BLAS threads only get in each other's way.
export OMP_NUM_THREADS = 1
export OPENBLAS_NUM_THREADS = 1
unexport PYTHONDONTWRITEBYTECODE

PYTEST_FLAGS = -q -n auto --maxprocesses 4 --dist loadscope --nbval --nbval-current-env
OLDEST = $(shell sed -nE 's/ *"(numpy|matplotlib|scikit-learn|scipy|optuna)>=(.*)",/\1==\2/p' pyproject.toml)

# The browser's Python and Colab's. uv fetches one that is not installed; a path works too.
UV = .venv-uv/bin/uv
SITE_PYTHON ?= 3.12
COLAB_PYTHON ?= 3.13

.PHONY: lab test demo setup build bench mutants reseed cases messy oldest released site site-test colab

lab: $(OWN_ENV:=/has-course)
	$(BIN)/tunelab start

test: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest $(PYTEST_FLAGS) tests notebooks

demo: $(OWN_ENV:=/has-course)
	$(BIN)/python -m scripts.demo

build: setup
	$(BIN)/python -m scripts.build $(LESSON)

bench: setup
	-$(BIN)/python -m pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks $(ONLY)

mutants: setup
	$(BIN)/python -m pip install --quiet --editable ".[mutation]"
	$(BIN)/python -m scripts.mutate $(LESSON)

reseed: setup
	$(BIN)/python -m scripts.reseed $(LESSON)
	$(BIN)/python -m scripts.capstone_steps

cases: setup
	$(BIN)/python -m scripts.case_table

messy: setup
	$(BIN)/python -m scripts.messy_notebooks

oldest:
	$(PYTHON) -m venv .venv-oldest
	.venv-oldest/bin/python -m pip install --quiet --editable ".[dev]" $(OLDEST)
	.venv-oldest/bin/pytest $(PYTEST_FLAGS) tests/test_exercises.py notebooks

# Students' saved notebooks import this package, so those of the first release must still run.
released: setup
	mkdir -p build/released
	git archive 5762f47 notebooks | tar -x -C build/released
	$(BIN)/pytest $(subst --nbval ,--nbval-lax ,$(PYTEST_FLAGS)) build/released/notebooks

site: .venv-site/ready
	.venv-site/bin/python -m scripts.site $(LESSON) --worked $(WORKED) $(if $(PYODIDE),--pyodide "$(PYODIDE)")

site-test: .venv-site/ready
	$(UV) pip install --quiet --python .venv-site --editable ".[dev]"
	.venv-site/bin/pytest -q tests/site

colab: setup $(UV)
	$(UV) venv --quiet --clear --python $(COLAB_PYTHON) .venv-colab
	$(UV) pip install --quiet --python .venv-colab -r site/colab.txt
	$(BIN)/python -m scripts.colab .venv-colab $(LESSON)

setup: $(OWN_ENV:=/has-tools)

# uv installs the same packages many times as fast. It does not read pip's settings, such as a
# university's mirror, so pip takes over if it fails.
install = .venv/bin/uv pip install --quiet --python .venv $(2) pip --editable $(1) \
	|| $(call own_pip,--editable $(1))
own_pip = { .venv/bin/python -m venv .venv && .venv/bin/python -m pip install --quiet $(1); }

# venv takes as long to add pip as uv takes for everything, so Python's own pip is tried first.
.venv/has-course: pyproject.toml
	$(PYTHON) -m venv --without-pip .venv
	$(PYTHON) -m pip --python .venv install --quiet uv 2>/dev/null || $(call own_pip,uv)
	$(call install,.)
	touch $@

# Compiled ahead, since code in the grader's sandbox cannot save its own bytecode.
.venv/has-tools: .venv/has-course
	$(call install,".[dev]",--compile-bytecode)
	touch $@

$(UV):
	$(PYTHON) -m venv .venv-uv
	.venv-uv/bin/python -m pip install --quiet uv

.venv-site/ready: pyproject.toml site/requirements.txt | $(UV)
	$(UV) venv --quiet --clear --python $(SITE_PYTHON) .venv-site
	$(UV) pip install --quiet --python .venv-site --editable . -r site/requirements.txt
	touch $@
