"""Running a hub in this process."""

import uvicorn

from treadle.home import Home
from treadle.hub import app
from treadle.hub.core import Hub
from treadle.remote import tokens


def serve(home: Home, port: int) -> None:
    hub = Hub(home, tokens.new_secret())
    try:
        uvicorn.run(app.build(hub), host="127.0.0.1", port=port, log_level="warning")
    finally:
        hub.close()
