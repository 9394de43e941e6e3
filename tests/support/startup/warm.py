"""What the fork server loads once, in place of every worker and command that is forked from it.

Our own modules are left out, to load as they do for users.
"""

import gc
from importlib import import_module

import pytest
from inspect_ai.model._model_info import _get_model_info_db
from waste import spare

for name in (
    "inspect_ai._cli.main",
    "inspect_ai.agent._acp.server",
    "inspect_ai.model._providers.anthropic",
    "inspect_ai.model._providers.openai",
    "openai.resources.chat",
    "fastapi",
    "uvicorn",
    "matplotlib.figure",
    "scipy.special",
):
    import_module(name)
# Inspect parses its whole catalogue of models on first use. The public look-up would load plugins.
_get_model_info_db()
spare(pytest.MonkeyPatch())
gc.freeze()
