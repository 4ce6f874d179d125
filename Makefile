PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: app test lint data

app: $(READY)
	$(BIN)/sda app $(ARGS)

test: $(READY)
	$(BIN)/python -m pytest $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Remakes every bundled table and pretrained model.
data: $(READY)
	$(BIN)/python -m data.remake $(ARGS)

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@
