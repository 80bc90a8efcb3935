CREATE TABLE runs (
    project TEXT NOT NULL,
    num BIGINT NOT NULL,
    task BIGINT NOT NULL,
    repository TEXT NOT NULL,
    clone TEXT NOT NULL, -- the git common directory that holds its branch
    owner TEXT NOT NULL, -- the actor that staged it
    plan TEXT NOT NULL,
    digest TEXT NOT NULL, -- of the plan
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    fired_at BIGINT,
    ended_at BIGINT,
    actor TEXT, -- the run as an agent, once it is fired
    state TEXT NOT NULL,
    reason TEXT,
    detail TEXT, -- why it ended or waits, in words
    step TEXT, -- what a worker does next; NULL when there is nothing for one to do
    epoch BIGINT NOT NULL, -- raised whenever it changes hands
    workflow TEXT, -- DBOS's id for the steps under way
    port INTEGER,
    branch TEXT NOT NULL,
    base TEXT NOT NULL,
    head TEXT NOT NULL,
    incoming TEXT, -- a commit of the target that this round merges in
    baseline TEXT, -- the tree that this round began with
    round INTEGER NOT NULL,
    last_round INTEGER NOT NULL,
    approved TEXT, -- the head that the operator asked to merge
    in_line_since BIGINT, -- its place in the merge queue
    has_turn INTEGER NOT NULL,
    intent TEXT, -- the merge commit that the target is about to move to
    merged TEXT,
    pr BIGINT,
    PRIMARY KEY (project, num)
);
CREATE INDEX runs_by_task ON runs (project, task, num);
CREATE INDEX runs_open ON runs (project, state) WHERE ended_at IS NULL;
CREATE INDEX runs_by_end ON runs (project, ended_at) WHERE ended_at IS NOT NULL;

CREATE TABLE run_events (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (project, run, seq)
);

-- Finds the journal events that are verdicts.
CREATE TABLE verdicts (
    project TEXT NOT NULL,
    subject TEXT NOT NULL, -- a commit, a tree, or the digest of a plan
    recipe TEXT NOT NULL, -- a digest of the gate, and of all that decides its answer
    seq BIGINT NOT NULL,
    PRIMARY KEY (project, subject, recipe, seq)
);

-- One row each time a lane is started. NULL means unknown.
CREATE TABLE launches (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    number BIGINT NOT NULL,
    at BIGINT NOT NULL,
    lane TEXT NOT NULL,
    role TEXT NOT NULL,
    model TEXT,
    input_tokens BIGINT,
    output_tokens BIGINT,
    microdollars BIGINT,
    milliseconds BIGINT,
    PRIMARY KEY (project, run, number)
);

CREATE TABLE paused_lanes (
    project TEXT NOT NULL,
    lane TEXT NOT NULL,
    resumes_at BIGINT NOT NULL,
    PRIMARY KEY (project, lane)
);

-- Tasks that succeed only by a merge, or by the operator's override.
CREATE TABLE gated (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    run BIGINT NOT NULL,
    PRIMARY KEY (project, task)
);

-- Each `treadle work`.
CREATE TABLE shifts (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL, -- the event of its start
    process TEXT,
    stop_seq BIGINT,
    PRIMARY KEY (project, seq)
);
