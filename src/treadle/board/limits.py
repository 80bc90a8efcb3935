"""How much a task may hold. Texts are counted in characters."""

TITLE = 200
BODY = 200_000
NOTE = 20_000
HANDOFF_NAME = 60
LABEL = 64
LABELS = 32
DEPENDENCIES = 200
SOURCE = 600
BRANCH = 255
LIST_ITEMS = 200
BANDS = ("now", "next", "later")
