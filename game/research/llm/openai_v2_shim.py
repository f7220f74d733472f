"""Lets Pydantic AI load on version 2 of OpenAI's SDK, which the `verifiers` extra pins.

The library imports one type that only version 3 has, for an annotation. With that name supplied, Chat Completions
works, though Responses does not. Delete this module when `verifiers` allows version 3.
"""

from typing import Any

import openai
from openai.types.responses import response

IS_INSTALLED = openai.__version__.startswith("2.")

if IS_INSTALLED:
    vars(response)["InputTransformation"] = Any
