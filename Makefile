PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check
KERNELS := $(shell find orangish -name '*.pyx' -o -name '*.pxd' -o -name '*.h')
KERNEL_TESTS := tests/engine tests/formats tests/items tests/rules tests/associate \
  tests/recommend tests/sequences
STUBS := $(subst /,.,$(basename $(shell find orangish -name '*.pyi')))

.PHONY: demo test lint test-spark test-sanitized test-portable wheel docs benchmark

# FILE and DATA are read from the environment, so that a path may hold spaces and quotes.
export FILE DATA

ifdef FILE
demo: $(VENV)/.extra-excel
	$(BIN)/orangish discover "$$FILE" $(OPTIONS)
else
demo: $(VENV)/.extra-plot
	@echo "The bakery's sales are made up. The tutorial follows these same steps."
	$(BIN)/orangish discover bakery
	$(BIN)/orangish compare bakery --by Shop 2>/dev/null
	$(BIN)/orangish recommend bakery Scone Tea -n 2 2>/dev/null
	@mkdir -p build
	$(BIN)/orangish discover bakery -o build/bakery.html 2>/dev/null
	@echo "Open build/bakery.html to see the report."
endif

test: lint
	$(BIN)/pytest -q -n auto

lint: $(VENV)/.extra-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy -m tests.typed_script
	$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml \
	  --ignore-missing-stub --ignore-disjoint-bases $(STUBS)
	$(BIN)/lint-imports

# The tests with the lowest versions that setup.cfg declares, on the kernels that are built already.
test-lowest: $(VENV)/.extra-test $(VENV)/lowest
	$(VENV)/lowest/bin/python -m pytest -q -n auto $(ELSEWHERE) $(OLD_LIBRARIES)

$(VENV)/lowest.txt: setup.cfg .ci/lowest.py | $(BIN)/python
	$(BIN)/python .ci/lowest.py > $@

$(VENV)/lowest: $(VENV)/lowest.txt
	$(PYTHON) -m venv --clear $@
	grep -v spark $< | $@/bin/pip install --quiet --disable-pip-version-check -r /dev/stdin $(TEST_TOOLS)

# With the newest Spark, and then with the oldest that is supported, which goes first on the path.
test-spark: $(VENV)/.extra-test $(VENV)/.extra-spark $(VENV)/spark-3.5
	$(BIN)/pytest -q -m spark tests/spark
	PYTHONPATH="$(abspath $(VENV))/spark-3.5" SPARK_HOME="$(abspath $(VENV))/spark-3.5/pyspark" \
	  $(BIN)/pytest -q -m spark tests/spark -W "ignore:distutils:DeprecationWarning" \
	  -W ignore::ResourceWarning

$(VENV)/spark-3.5: | $(BIN)/python
	$(PIP) --target $@ 'pyspark==3.5.*' setuptools

# The kernels' tests, on a copy of the package compiled with other flags.
test-sanitized: FLAGS = -fsanitize=address,undefined -fno-sanitize-recover=all
test-sanitized: RUN = ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc \
  LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)"
test-portable: FLAGS = -DOG_PORTABLE
test-sanitized test-portable: $(VENV)/.extra-test
	$(PIP) setuptools Cython
	rm -rf build/$@
	mkdir -p build/$@
	cp -R orangish datasets tests docs setup.* pyproject.toml README.md build/$@
	cd build/$@ && CFLAGS="$(FLAGS) $(CFLAGS)" \
	  "$(abspath $(BIN))/python" setup.py -q build_ext --inplace --force
	cd build/$@ && $(RUN) "$(abspath $(BIN))/python" -m pytest -q -n auto $(KERNEL_TESTS)

# A manylinux wheel in dist/, which then runs the demo in an environment that has no compiler.
wheel: | $(BIN)/python
	$(PIP) build auditwheel patchelf
	rm -rf build/wheel
	$(BIN)/python -m build --outdir build/wheel
	PATH="$(abspath $(BIN)):$$PATH" auditwheel repair --strip --wheel-dir dist build/wheel/*.whl
	$(PYTHON) -m venv build/wheel/venv
	cd build/wheel && export PATH=/nonexistent && \
	  venv/bin/pip install --quiet --only-binary :all: --pre --no-deps --no-index \
	    --find-links ../../dist orangish && \
	  venv/bin/pip install --quiet --only-binary :all: orangish && \
	  venv/bin/orangish discover bakery

docs: $(VENV)/.extra-docs
	$(BIN)/python -m sphinx -q -W --keep-going docs build/docs

benchmark: $(VENV)/.extra-benchmarks
	$(BIN)/python -m benchmarks.$(or $(NAME),mining) --data "$$DATA" $(OPTIONS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.built: setup.cfg setup.py pyproject.toml $(KERNELS) $(wildcard datasets/*) | $(BIN)/python
	@echo "Compiling orangish, which takes a few minutes."
	$(PIP) --editable .
	@touch $@

# Asked for by name, an installed orangish is not compiled again for each extra.
$(VENV)/.extra-%: $(VENV)/.built
	$(PIP) 'orangish[$*]'
	@touch $@
