PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check
KERNELS := $(shell find orangish -name '*.pyx' -o -name '*.pxd' -o -name '*.h')
KERNEL_TESTS := tests/engine tests/formats tests/items tests/rules tests/associate \
  tests/recommend tests/sequences
STUBS := $(subst /,.,$(basename $(shell find orangish -name '*.pyi')))
COPIED := orangish benchmarks datasets tests docs setup.* pyproject.toml README.md
# Two levels down, or this Python would take the settings of the virtual environment for its own.
WINDOWS := $(VENV)/wine-python/windows
EXTRAS := pandas,excel,classification,plot
TEST_TOOLS := duckdb grimp hypothesis polars pytest pytest-xdist xlwt
IN_BROWSER := $(addprefix tests/plot/,browser.py keyboards.py test_report_keyboard.py \
  test_report_page.py)
NO_BROWSER := $(addprefix --ignore ,$(IN_BROWSER))
# mlxtend needs newer versions. Old libraries also warn of their own calls to pytest and pyparsing.
ON_LOWEST := --ignore tests/frequent_patterns/test_like_mlxtend.py \
  -W ignore::pytest.PytestRemovedIn10Warning -W ignore::pyparsing.PyparsingDeprecationWarning

.PHONY: demo test pytest test-browser lint test-lowest test-newest test-windows test-spark test-sanitized test-portable wheel docs benchmark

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

# Side by side, since the linters use one core.
test: $(VENV)/.extra-test
	$(MAKE) -j2 lint pytest

pytest: $(VENV)/.extra-test
	$(BIN)/pytest -q -n auto --dist worksteal $(NO_BROWSER)

test-browser: $(VENV)/.extra-test
	ORANGISH_REQUIRE_BROWSER=1 $(BIN)/pytest -q -n auto $(IN_BROWSER)

lint: $(VENV)/.extra-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy -m tests.typed_script
	$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml \
	  --ignore-missing-stub --ignore-disjoint-bases $(STUBS)
	$(BIN)/lint-imports

# With the lowest versions that setup.cfg declares, on the kernels that are built already.
test-lowest: $(VENV)/.built $(VENV)/lowest/.ready
	PYTHONPATH="$(CURDIR)" $(VENV)/lowest/bin/python -m pytest -q -n auto $(NO_BROWSER) $(ON_LOWEST)

$(VENV)/lowest.txt: setup.cfg .ci/lowest.py | $(BIN)/python
	$(BIN)/python .ci/lowest.py > $@

$(VENV)/lowest/.ready: $(VENV)/lowest.txt
	$(PYTHON) -m venv --clear $(@D)
	$(BIN)/pip --python $(@D)/bin/python install --quiet -r $< $(TEST_TOOLS) odfpy
	@touch $@

# With the newest Python that conda-forge has, and the newest of everything else.
test-newest:
	micromamba create --quiet --yes --prefix $(abspath $(VENV))/newest -c conda-forge python pip
	$(VENV)/newest/bin/python -m pip install --quiet --editable '.[$(EXTRAS)]' \
	  $(TEST_TOOLS) mlxtend odfpy
	$(VENV)/newest/bin/python -m pytest -q -n auto $(NO_BROWSER)

# For Windows, under Wine. The lowest versions are the hard case: NumPy 1's integers have 32 bits.
test-windows: $(VENV)/.built $(WINDOWS)/.ready
	$(BIN)/python .ci/windows_build.py $(WINDOWS) build/windows-kernels
	rm -rf build/windows
	cp -R build/windows-kernels build/windows
	cp -R $(COPIED) build/windows
	cd build/windows && WINEPREFIX="$(abspath $(VENV))/wine" WINEDEBUG=-all \
	  PYTHONPATH="Z:$(CURDIR)/build/windows" \
	  wine "$(abspath $(WINDOWS))/python.exe" -m pytest -q -n auto $(NO_BROWSER) $(ON_LOWEST) \
	  </dev/null 2>&1 | tee log; tail -1 log | grep -v 'failed\|error' | grep -q passed

$(WINDOWS)/.ready: $(VENV)/lowest.txt
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix $(abspath $(@D)) --platform win-64 -c conda-forge python=3.11
	$(PIP) ziglang
	$(PIP) --platform win_amd64 --python-version 3.11 --only-binary :all: --no-warn-conflicts \
	  --target $(@D)/Lib/site-packages -r $< $(TEST_TOOLS) colorama tzdata defusedxml
	$(PIP) --no-deps --target $(@D)/Lib/site-packages odfpy
	@touch $@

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
	cp -R $(COPIED) build/$@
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
