PYTHON ?= python3
# The demo has an environment of its own, so that torch stays out of the one for tests.
DEV := .venv
LOCAL := .venv-local
# With UV=PATH_TO_UV, packages are installed in seconds, where pip takes minutes.
INSTALL = $(if $(UV),$(UV) pip install --python $*/bin/python,$*/bin/pip install)
DEMO_MODEL := hf/HuggingFaceTB/SmolLM2-135M-Instruct

# An editable install links each source file, so it is renewed when a folder gains or loses one.
SOURCES := pyproject.toml constraints.txt \
	$(shell find cli core experiments runtime sandbox scorers solvers tasks -type d -not -name __pycache__)

.PHONY: test test-model lint wheel-check benchmark demo

# On two cores, a third worker fills the time that the others spend waiting.
test: $(DEV)/installed
	$(DEV)/bin/pytest -n 3 --dist loadgroup

test-model: $(LOCAL)/installed
	$(LOCAL)/bin/pytest -m real_model

lint: $(DEV)/installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy
	$(DEV)/bin/mypy benchmarks
	$(DEV)/bin/lint-imports

wheel-check: $(DEV)/installed
	bash .ci/check-wheel $(DEV)/bin/python

benchmark: $(DEV)/installed
	$(DEV)/bin/python benchmarks/build_speed.py
	$(DEV)/bin/python benchmarks/report_speed.py
	$(DEV)/bin/python benchmarks/report_size.py
	$(DEV)/bin/python benchmarks/harness_overhead.py
	$(DEV)/bin/python benchmarks/compare_speed.py
	$(DEV)/bin/python benchmarks/compare_overhead.py
	$(DEV)/bin/python benchmarks/lm_eval_share.py
	bash .ci/with-docker $(DEV)/bin/python benchmarks/sandbox_speed.py
	bash .ci/with-docker $(DEV)/bin/python benchmarks/random_testing.py

demo: $(LOCAL)/installed
	@echo "Running M-TRACE on 3 items with $(DEMO_MODEL)."
	$(LOCAL)/bin/inspect eval tasks/timeconfqa.py --solver mtrace -S tools=false --limit 3 \
		--model $(DEMO_MODEL) -M dtype=float32 -M do_sample=false --max-tokens 120 \
		--log-dir logs --display plain
	@# Inspect exits with 0 even when the run fails, so ask the log.
	@$(LOCAL)/bin/python -c "from inspect_ai.log import *; \
		exit(read_eval_log(list_eval_logs('logs')[0], header_only=True).status != 'success')"
	@echo "So small a model only shows the workings: its scores say nothing about the method."
	@echo "Read the transcripts:"
	@echo "  $(LOCAL)/bin/inspect view"
	@echo "Run a hosted model, with OPENAI_API_KEY set:"
	@echo "  $(LOCAL)/bin/inspect eval tasks/timeconfqa.py --solver mtrace --model openai/gpt-5.4 --limit 50"

$(DEV)/installed: EXTRAS := dev
$(LOCAL)/installed: EXTRAS := dev,local
%/installed: $(SOURCES)
	test -x $*/bin/pip || $(PYTHON) -m venv $*
	$*/bin/pip install --quiet --upgrade "pip>=23.1"
	$(INSTALL) -c constraints.txt $(if $(UV),,--config-settings editable_mode=strict) -e ".[$(EXTRAS)]"
	touch $@
