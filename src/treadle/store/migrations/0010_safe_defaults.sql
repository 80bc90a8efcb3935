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

-- What must be true for the task to count as done: a JSON list of texts.
ALTER TABLE tasks ADD COLUMN criteria TEXT;
-- The commands that must pass on its result, as JSON lists. Only the operator sees the hidden ones.
ALTER TABLE tasks ADD COLUMN checks TEXT;
ALTER TABLE tasks ADD COLUMN hidden_checks TEXT;

-- Finds the hand-ins that have code. Each one's event has the rest of its record.
CREATE TABLE hand_ins (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL, -- its author
    at BIGINT NOT NULL,
    tip TEXT, -- the commit that its branch was at; NULL for work in place
    snapshot TEXT, -- the commit of its files, if all were uncommitted
    commits TEXT NOT NULL, -- the starts of its own commits' ids, between spaces
    PRIMARY KEY (project, seq)
);

-- Whether the diff has files that are not in `head` yet, and how it differs from the approved one.
ALTER TABLE run_diffs ADD COLUMN has_uncommitted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run_diffs ADD COLUMN since_approval TEXT NOT NULL DEFAULT '';
