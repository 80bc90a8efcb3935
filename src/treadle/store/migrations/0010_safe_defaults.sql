-- When a token stops working: at a fixed time, or after that long without use. NULL for never.
ALTER TABLE tokens ADD COLUMN expires_at BIGINT;
ALTER TABLE tokens ADD COLUMN max_idle BIGINT;
ALTER TABLE tokens ADD COLUMN used_at BIGINT;

-- The false alarms that the operator has passed, which are few among the events.
CREATE INDEX events_allowing ON events (kind) WHERE kind = 'text.allow';

-- Records that came in the same files share a source. NULL until a record is next seen in one.
ALTER TABLE imports ADD COLUMN source INTEGER;
-- When its source had deleted the record, at the latest. NULL while it has it.
ALTER TABLE imports ADD COLUMN gone BIGINT;

-- Records that an imported file marked as deleted, so that no older file brings them in.
CREATE TABLE tombstones (
    project TEXT NOT NULL,
    format TEXT NOT NULL,
    board INTEGER NOT NULL, -- as in `imports`, like the next two
    id TEXT NOT NULL,
    created BIGINT,
    at BIGINT NOT NULL,
    PRIMARY KEY (project, format, board, id)
)
WITHOUT ROWID -- sqlite
;
