ALTER TABLE actors ADD COLUMN role TEXT; -- orchestrator, plain or retired; NULL if it never chose
ALTER TABLE actors ADD COLUMN transcript TEXT; -- the path that its session's hooks last gave
ALTER TABLE actors ADD COLUMN context_window BIGINT; -- in tokens, if they gave that

-- A handoff is the texts of its event.
CREATE TABLE rotations (
    project TEXT NOT NULL,
    num BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    actor TEXT NOT NULL,
    session TEXT, -- the one that wrote it, and once it has passed, its successor
    state TEXT NOT NULL,
    token TEXT UNIQUE NOT NULL, -- by which the successor shows that it has the handoff
    folder TEXT NOT NULL, -- where the successor starts
    PRIMARY KEY (project, num)
);
CREATE INDEX rotations_by_actor ON rotations (actor, state);
