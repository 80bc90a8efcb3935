"""Deferred building of the SDK's pydantic models, for a faster start.

The SDK defines hundreds of models, and a server uses a dozen.
"""

import pydantic


def build_on_first_use() -> None:
    """Make pydantic build each model when it is first used.

    Call it before the SDK is imported, and only in Treadle's own process: it affects every model.
    """
    pydantic.BaseModel.model_config["defer_build"] = True
