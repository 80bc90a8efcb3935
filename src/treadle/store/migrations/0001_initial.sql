-- Times are milliseconds since 1970, flags are 0 or 1, and JSON is text.
-- A line that ends in a comment naming an engine is for that engine alone.

CREATE TABLE store (
    id TEXT NOT NULL,
    version INTEGER NOT NULL
);

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    number INTEGER NOT NULL UNIQUE,
    repository TEXT NOT NULL, -- the name of its first repository
    workflow TEXT, -- the last valid one, as JSON; NULL for the default
    workflow_from TEXT, -- the clone that supplied it
    head_seq BIGINT NOT NULL DEFAULT 0,
    head_hash TEXT NOT NULL DEFAULT ''
);

-- One row for each git common directory, which all of a clone's worktrees share.
CREATE TABLE clones (
    common TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    repository TEXT NOT NULL,
    main TEXT NOT NULL,
    origin TEXT,
    config_text TEXT,
    config TEXT NOT NULL, -- config_text, parsed
    workflow_text TEXT
);
CREATE INDEX clones_by_origin ON clones (origin);

CREATE TABLE events (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    format INTEGER NOT NULL,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    handle TEXT NOT NULL,
    kind TEXT NOT NULL,
    task BIGINT,
    data TEXT NOT NULL,
    hash TEXT NOT NULL,
    texts TEXT, -- outside the hash, which covers their salted digests
    PRIMARY KEY (project, seq)
);
CREATE INDEX events_by_task ON events (project, task, seq) WHERE task IS NOT NULL;

CREATE TABLE results (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    operation TEXT NOT NULL,
    key TEXT NOT NULL,
    arguments TEXT NOT NULL, -- their digest
    result TEXT NOT NULL,
    PRIMARY KEY (project, actor, operation, key)
);

CREATE TABLE actors (
    id TEXT PRIMARY KEY,
    handle TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE, -- the handle in lower case
    numbered INTEGER NOT NULL DEFAULT 0, -- we made the handle up
    session TEXT, -- NULL for a plain handle
    process TEXT,
    process_is_shared INTEGER NOT NULL DEFAULT 0,
    seen_at BIGINT NOT NULL,
    seen_boot TEXT NOT NULL,
    seen_awake BIGINT NOT NULL,
    ended INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX actors_by_process ON actors (process) WHERE process IS NOT NULL;

CREATE TABLE handle_counters (
    stem TEXT PRIMARY KEY,
    last BIGINT NOT NULL
);

CREATE TABLE sessions (
    id TEXT PRIMARY KEY, -- host:its own id
    actor TEXT NOT NULL
);

CREATE TABLE tool_calls (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    at BIGINT NOT NULL
);

CREATE TABLE presence (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    worktree TEXT,
    branch TEXT,
    turn_started BIGINT NOT NULL DEFAULT 0,
    stage_seq BIGINT,
    turn_seq BIGINT,
    PRIMARY KEY (project, actor)
);

CREATE TABLE tasks (
    project TEXT NOT NULL,
    num BIGINT NOT NULL,
    rev BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    status TEXT NOT NULL,
    priority INTEGER NOT NULL,
    parent BIGINT,
    source TEXT,
    pr BIGINT,
    branch TEXT,
    assignee TEXT,
    claimed_at BIGINT,
    minutes INTEGER,
    repository TEXT,
    touches TEXT NOT NULL,
    is_exclusive INTEGER NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (project, num)
);
CREATE INDEX tasks_in_order ON tasks (project, status, priority, num, assignee);
CREATE INDEX tasks_by_number ON tasks (project, num, status, priority);
CREATE INDEX tasks_held ON tasks (project, assignee, status) WHERE assignee IS NOT NULL;
CREATE INDEX tasks_by_parent ON tasks (project, parent, num) WHERE parent IS NOT NULL;

-- Each row repeats the statuses of its two ends, so that blocked tasks are counted from one index.
CREATE TABLE dependencies (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    blocker BIGINT NOT NULL,
    task_status TEXT NOT NULL,
    blocker_status TEXT NOT NULL,
    PRIMARY KEY (project, task, blocker)
)
WITHOUT ROWID -- sqlite
;
CREATE INDEX dependencies_by_blocker ON dependencies (project, blocker, task);
CREATE INDEX dependencies_by_status ON dependencies (project, task_status, task, blocker_status);

CREATE TABLE labels (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (project, task, label)
)
WITHOUT ROWID -- sqlite
;
CREATE INDEX labels_by_name ON labels (project, label, task);

CREATE VIRTUAL TABLE search USING fts5( -- sqlite
    words, tokenize = "ascii tokenchars '_'", detail = none, columnsize = 0 -- sqlite
); -- sqlite
CREATE TABLE search ( -- postgresql
    rowid BIGINT PRIMARY KEY, -- postgresql
    words TEXT NOT NULL, -- postgresql
    vector tsvector GENERATED ALWAYS AS (array_to_tsvector(string_to_array(words, ' '))) STORED -- postgresql
); -- postgresql
CREATE INDEX search_by_word ON search USING gin (vector); -- postgresql

-- Journal events that concern an actor, and whether a hook has told it yet.
CREATE TABLE alerts (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    task BIGINT NOT NULL,
    reason TEXT NOT NULL,
    told INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (actor, project, seq)
);
CREATE INDEX alerts_by_task ON alerts (project, task);

-- Claims released because their session ended, kept in case it is resumed.
CREATE TABLE parked (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    claim TEXT NOT NULL,
    PRIMARY KEY (actor, project, task)
);

CREATE TABLE footprints (
    project TEXT NOT NULL,
    repository TEXT NOT NULL,
    path TEXT NOT NULL,
    worktree TEXT NOT NULL,
    actor TEXT NOT NULL,
    since BIGINT NOT NULL,
    head TEXT, -- the worktree's commit at the latest edit
    PRIMARY KEY (project, repository, path, worktree, actor)
);

CREATE TABLE said (
    session TEXT NOT NULL,
    topic TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (session, topic)
);
