"""The SDK defines hundreds of pydantic models, and a server uses a dozen."""

import pydantic


def build_on_first_use() -> None:
    """Call it before the SDK is imported, in a process of our own: it affects every model."""
    pydantic.BaseModel.model_config["defer_build"] = True
