PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: app quick test lint data pictures

app: $(READY)
	$(BIN)/sda app $(ARGS)

# One thread in each of two processes is far quicker than two threads in one.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist worksteal $(ARGS)

# Reading, worked arithmetic, contracts and pages.
quick: $(READY)
	$(MAKE) test ARGS='-m "not slow" $(ARGS)'

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Remakes every bundled table and pretrained model.
data: $(READY)
	$(BIN)/python -m data.remake $(ARGS)

# Remakes the pictures in the README and the manual. It needs Chromium.
pictures: $(READY)
	$(BIN)/python -m benchmarks.pictures

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@
