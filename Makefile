PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# Without this, a checkout named digitfuzz hides the package from Python run in the folder above.
EDITABLE = --config-settings editable_mode=compat
# The linter of the page's script. Only `make lint` needs Node.js.
BIOME = npx --yes @biomejs/biome@2.6.11
EXPERIMENTS = band sweep memberships learning_from_belief fuzzy_hyperplane parameter_effects \
	tabular_benchmarks confused_digits stock_trends vague_sigmoid

.PHONY: demo test lint figures

demo: $(VENV)/.installed
	$(BIN)/digitfuzz analyze --pair 2 7

# One thread each, or the two workers would fight over the cores.
test: $(VENV)/.installed-test
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/.installed-test $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIOME) lint --error-on-warnings

figures: $(VENV)/.installed-experiments
	for name in $(EXPERIMENTS); do $(BIN)/python scripts/$$name.py || exit; done
	$(BIN)/python -c "import digitfuzz as d, digitfuzz.plotting as p; \
	run = d.analyze(d.load_sample(), (2, 7)); p.plot_gallery(run).savefig('figures/gallery.png'); \
	p.plot_explanation(run.explain(2, 7)).savefig('figures/explanation.png')"

$(VENV)/.installed: pyproject.toml
	@$(PYTHON) -c "import sys; sys.version_info >= (3, 11) or sys.exit('Python 3.11 or later is needed: make PYTHON=python3.11')"
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable . $(EDITABLE)
	@echo "Compiling the inner loops, once"
	@$(BIN)/python -m compileall -q digitfuzz
	@$(BIN)/python -c "import digitfuzz; digitfuzz.analyze('data/digits')"
	@touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable ".[$*]" $(EDITABLE)
	@touch $@
