"""Size limits of a task's fields. Texts are counted in characters."""

MAX_TITLE = 200
MAX_BODY = 200_000
MAX_NOTE = 20_000
MAX_HANDOFF_NAME = 60
MAX_LABEL = 64
MAX_LABELS = 32
MAX_DEPENDENCIES = 200
MAX_SOURCE = 600
MAX_BRANCH = 255
LIST_ITEMS = 200
BANDS = ("now", "next", "later")
