PYTHON ?= python3
# The file names the interpreter to use: that of .venv or, offline, $(PYTHON) itself.
ENV := .venv/interpreter
RUN = PYTHONPATH=scoring_program:toolkit "$$(cat $(ENV))"

.PHONY: help demo test lint data bundle

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-8s %s\n", $$1, $$2 }' Makefile

demo: $(ENV) ## Score a sample submission with evaluate.py
	@rm -rf build/demo && mkdir -p build/demo/input
	@cp -R reference_data/demo build/demo/input/ref
	@cp -R tests/samples/full/run build/demo/input/res
	@$(RUN) scoring_program/evaluate.py build/demo/input build/demo/output
	@echo "The detail page is build/demo/output/scores.html"

test: $(ENV) ## Run the tests; LEXSCORE_TEST_SLOW=1 and LEXSCORE_TEST_DATA=DIR add more
	@$(RUN) -m pytest -q -n auto

lint: $(ENV) ## Run ruff on all code, and check the types, imports and branches of the source
	@$(RUN) -m pip install -q -e '.[lint]'
	@$(RUN) -m ruff check .
	@$(RUN) -m ruff format --check .
	@$(RUN) -m mypy
	@$(RUN) -c "from importlinter.cli import lint_imports_command as check; check()" --no-cache
	@$(RUN) .ci/complexity.py scoring_program toolkit

data: $(ENV) ## Install the official SemEval-2017 data; FROM=ZIP or FROM=FOLDER if you have it
	@$(RUN) -m lexscore data semeval2017 $(if $(FROM),--from "$(FROM:~/%=$(HOME)/%)")

bundle: $(ENV) ## Build the Codabench and CodaLab bundles in dist/
	@$(RUN) -m lexscore bundle

$(ENV): pyproject.toml
	@echo "Setting up .venv" >&2
	@mkdir -p .venv
	@if $(PYTHON) -m venv .venv && .venv/bin/python -m pip install -q --retries 1 -e '.[test]' >.venv/install.log 2>&1; \
	then echo .venv/bin/python >$@; \
	elif $(PYTHON) -c 'import numpy, yaml' 2>/dev/null; \
	then echo "Could not install packages (see .venv/install.log), so using $(PYTHON)." >&2; echo "$(PYTHON)" >$@; \
	else echo "Could not install packages (see .venv/install.log), and $(PYTHON) lacks numpy or PyYAML." >&2; exit 1; fi
