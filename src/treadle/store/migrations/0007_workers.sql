-- Whose run it is: a token's owner, or `home:ID`. NULL for one from before there were owners.
ALTER TABLE runs ADD COLUMN person TEXT;
-- The id of the home on whose disk `clone` is.
ALTER TABLE runs ADD COLUMN machine TEXT;
-- The last head that origin is known to hold.
ALTER TABLE runs ADD COLUMN pushed TEXT;
-- 1 while its plan rests on what a hub's caller said, and no worker has held that against git.
ALTER TABLE runs ADD COLUMN is_hearsay INTEGER NOT NULL DEFAULT 0;

-- What a worker copies to the store, for those who cannot read its disk. All of it is masked.
CREATE TABLE run_logs (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    tail TEXT NOT NULL,
    total BIGINT NOT NULL, -- the bytes that all its workers have logged
    copied BIGINT NOT NULL, -- how far the log file on the run's machine has been read
    PRIMARY KEY (project, run)
);

CREATE TABLE run_diffs (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    base TEXT NOT NULL,
    head TEXT NOT NULL,
    files TEXT NOT NULL,
    stat TEXT NOT NULL,
    patch TEXT NOT NULL,
    is_cut INTEGER NOT NULL,
    PRIMARY KEY (project, run)
);

-- The homes that have written to a project straight through PostgreSQL.
CREATE TABLE homes (
    project TEXT NOT NULL,
    machine TEXT NOT NULL,
    PRIMARY KEY (project, machine)
);

-- Which runs a `treadle work` would take, and its last sign of life.
ALTER TABLE shifts ADD COLUMN beat TEXT;
ALTER TABLE shifts ADD COLUMN seen_at BIGINT;
