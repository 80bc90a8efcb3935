-- Other names of tasks: the ids that they had in the tool they came from.
CREATE TABLE aliases (
    project TEXT NOT NULL,
    folded TEXT NOT NULL, -- the alias in lower case
    alias TEXT NOT NULL,
    task BIGINT NOT NULL,
    PRIMARY KEY (project, folded)
)
WITHOUT ROWID -- sqlite
;
CREATE INDEX aliases_by_task ON aliases (project, task, alias);

-- What each imported task's source last said, so that another import applies only what is new.
CREATE TABLE imports (
    project TEXT NOT NULL,
    format TEXT NOT NULL,
    task BIGINT NOT NULL,
    id TEXT NOT NULL, -- its id there, in lower case
    board INTEGER NOT NULL, -- tells apart two sources of one format whose ids overlap
    created BIGINT, -- as the source gave it
    updated BIGINT NOT NULL, -- likewise, or 0
    saved BIGINT NOT NULL, -- the latest time in its file, or 0
    fields TEXT NOT NULL, -- a short digest of each
    versions TEXT NOT NULL, -- a digest of each state in which it was imported
    PRIMARY KEY (project, format, task)
)
WITHOUT ROWID -- sqlite
;
