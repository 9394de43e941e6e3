"""pyproject.toml describes the package. This only clears the last build."""

import shutil

from setuptools import setup

# setuptools would ship every module that an earlier build left there, moved or deleted since.
shutil.rmtree("build/lib", ignore_errors=True)
setup()
