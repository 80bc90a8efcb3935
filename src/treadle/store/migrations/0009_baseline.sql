-- Format 9, the first that was released. A new store starts from this file, which never changes:
-- the next numbered file alters it.
--
-- Times are milliseconds since 1970, flags are 0 or 1, and JSON is text. `task`, `run` and `seq`
-- are numbers within a project. A line that ends in a comment naming an engine is for that
-- engine alone.

-- The store, projects and the journal -------------------------------------------------------------

-- One row: the store's random id, and its format.
CREATE TABLE store (
    id TEXT NOT NULL,
    version INTEGER NOT NULL
);

-- A board with its own journal. `head_seq` and `head_hash` are of its last event.
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    number INTEGER NOT NULL UNIQUE,
    repository TEXT NOT NULL, -- the name of its first repository
    workflow TEXT, -- the last valid one, as JSON; NULL for the default
    workflow_from TEXT, -- the clone that supplied it
    head_seq BIGINT NOT NULL DEFAULT 0,
    head_hash TEXT NOT NULL DEFAULT '',
    memory_version BIGINT, -- rises with each change to `memory_files`; NULL until the first
    moved_to TEXT, -- the hub that `hub move` took it to
    mover TEXT -- the process that is still sending it there, if one is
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
    workflow_text TEXT,
    access TEXT -- as an operator last published it, for a clone that is known through a hub
);
CREATE INDEX clones_by_origin ON clones (origin);

-- The homes that have written to a project straight through PostgreSQL.
CREATE TABLE homes (
    project TEXT NOT NULL,
    machine TEXT NOT NULL,
    PRIMARY KEY (project, machine)
);

-- The journal: every change to a project, in a hash chain.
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

-- The first result of each write that had an idempotency key.
CREATE TABLE results (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    operation TEXT NOT NULL,
    key TEXT NOT NULL,
    arguments TEXT NOT NULL, -- their digest
    result TEXT NOT NULL,
    expires_at BIGINT, -- NULL for never
    PRIMARY KEY (project, actor, operation, key)
);
CREATE INDEX results_by_expiry ON results (project, expires_at) WHERE expires_at IS NOT NULL;

-- Agents ------------------------------------------------------------------------------------------

-- Whoever acts: the operator, an agent's session, a plain handle or a run.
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
    ended INTEGER NOT NULL DEFAULT 0,
    role TEXT, -- orchestrator, plain or retired; NULL if it never chose
    transcript TEXT, -- the path that its session's hooks last gave
    context_window BIGINT, -- in tokens, if they gave that
    owner TEXT DEFAULT '', -- whose tokens may act as it: '' for nobody's; NULL until it first acts
    context_tokens BIGINT -- as its hooks last measured it, if its transcript is behind a hub
);
CREATE INDEX actors_by_process ON actors (process) WHERE process IS NOT NULL;

-- The last number given to a generated handle, such as `claude-3`.
CREATE TABLE handle_counters (
    stem TEXT PRIMARY KEY,
    last BIGINT NOT NULL
);

-- The actor that each host's session is.
CREATE TABLE sessions (
    id TEXT PRIMARY KEY, -- host:its own id
    actor TEXT NOT NULL
);

-- The session that a hook saw make a tool call, so that an MCP server knows its caller.
CREATE TABLE tool_calls (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    at BIGINT NOT NULL
);

-- Where an actor works in a project, and how far its hooks have read the journal.
CREATE TABLE presence (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    worktree TEXT,
    branch TEXT,
    turn_started BIGINT NOT NULL DEFAULT 0,
    stage_seq BIGINT,
    turn_seq BIGINT,
    hooked_at BIGINT NOT NULL DEFAULT 0, -- when its hooks last began a turn here, or first ran
    PRIMARY KEY (project, actor)
);
CREATE INDEX presence_by_actor ON presence (actor, project);

-- When hooks last showed a session each topic, so that they do not repeat it.
CREATE TABLE said (
    session TEXT NOT NULL,
    topic TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (session, topic)
);

-- Handovers from one session to its successor. A handoff is the texts of its event.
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

-- Tasks -------------------------------------------------------------------------------------------

-- The board. Each row is what replaying the task's events gives.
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
    band TEXT, -- a task that has one is a track
    pile TEXT, -- see `piles`
    PRIMARY KEY (project, num)
);
CREATE INDEX tasks_in_order ON tasks (project, status, priority, num, assignee);
CREATE INDEX tasks_by_number ON tasks (project, num, status, priority);
CREATE INDEX tasks_held ON tasks (project, assignee, status) WHERE assignee IS NOT NULL;
CREATE INDEX tasks_by_parent ON tasks (project, parent, num) WHERE parent IS NOT NULL;
CREATE INDEX tasks_tracks ON tasks (project, band, num) WHERE band IS NOT NULL;
CREATE INDEX tasks_by_pile ON tasks (project, pile, priority, num);
-- These two find a claim's neighbours without reading every held task.
CREATE INDEX tasks_with_paths ON tasks (project, repository) WHERE repository IS NOT NULL;
CREATE INDEX tasks_by_source ON tasks (project, source, num) WHERE source IS NOT NULL;
CREATE INDEX tasks_by_change ON tasks (project, status, updated_at, num);

-- `task` waits for `blocker`. Each row repeats the statuses of its two ends, for `sorting`.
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

-- The tasks that a question blocks, while it is open.
CREATE TABLE holds (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    question BIGINT NOT NULL,
    is_open INTEGER NOT NULL,
    PRIMARY KEY (project, task, question)
);

-- The labels of tasks.
CREATE TABLE labels (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (project, task, label)
)
WITHOUT ROWID -- sqlite
;
CREATE INDEX labels_by_name ON labels (project, label, task);

-- The full-text index of tasks.
CREATE VIRTUAL TABLE search USING fts5( -- sqlite
    words, tokenize = "ascii tokenchars '_'", detail = none, columnsize = 0 -- sqlite
); -- sqlite
CREATE TABLE search ( -- postgresql
    rowid BIGINT PRIMARY KEY, -- postgresql
    words TEXT NOT NULL, -- postgresql
    vector tsvector GENERATED ALWAYS AS (array_to_tsvector(string_to_array(words, ' '))) STORED -- postgresql
); -- postgresql
CREATE INDEX search_by_word ON search USING gin (vector); -- postgresql

-- Tasks that are alike in all that readiness depends on form a pile, so a board is counted by its
-- piles. A pile's name states facts alone: the workflow and the holder's life are asked later.
CREATE TABLE piles (
    project TEXT NOT NULL,
    pile TEXT NOT NULL,
    status TEXT NOT NULL,
    assignee TEXT,
    minutes INTEGER,
    size BIGINT NOT NULL,
    PRIMARY KEY (project, pile)
)
WITHOUT ROWID -- sqlite
;

-- The pile that each task is in, and the one that it belongs in: `STATUS HOLDER MINUTES:`, then
-- what it waits for. That is its blockers' statuses, and marks that no status can be mistaken for.
CREATE VIEW sorting AS SELECT project, num, status, assignee, minutes, pile,
    status || ' ' || COALESCE(assignee, '') || ' ' || COALESCE(minutes, -1) || ':'
    || CASE WHEN band IS NULL THEN '' ELSE ' (deliverables)' END
    || COALESCE((
        SELECT MAX(' (answer)') FROM holds h
        WHERE h.project = t.project AND h.task = t.num AND is_open = 1
    ), '')
    || COALESCE((
        SELECT ' ' || group_concat(blocker_status, ' ') -- sqlite
        SELECT ' ' || string_agg(blocker_status, ' ' ORDER BY blocker_status COLLATE "C") -- postgresql
        FROM (
            SELECT DISTINCT blocker_status FROM dependencies d
            WHERE d.project = t.project AND d.task = t.num ORDER BY blocker_status
        ) AS blockers
    ), '') AS due
FROM tasks t;

-- The plan that was last handed in for each track.
CREATE TABLE track_plans (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    seq BIGINT NOT NULL, -- the event that holds its text
    digest TEXT NOT NULL,
    folder TEXT, -- the checkout that holds its file; NULL if none does
    path TEXT, -- relative to that; NULL if it came from no file
    main_digest TEXT, -- of the file at that path in the main checkout, at the time
    rounds INTEGER NOT NULL, -- used since a plan last passed
    verdict BIGINT, -- the event of the last of those rounds
    PRIMARY KEY (project, task)
);

-- Claims and the radar ----------------------------------------------------------------------------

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

-- Agents to tell when the claim on a task ends.
CREATE TABLE watchers (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL,
    because BIGINT NOT NULL, -- the watcher's own task that it bears on, or 0
    PRIMARY KEY (project, task, actor, because)
);

-- The files that each actor has edited in each worktree.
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

-- The last agent that was seen in each linked worktree.
CREATE TABLE workplaces (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    actor TEXT NOT NULL,
    PRIMARY KEY (project, worktree)
);

-- The radar's last look at two worktrees. `worktree` sorts before `other`.
CREATE TABLE radar_pairs (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    finding TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (project, worktree, other)
);

-- Worktrees that hooks read a slice at a time.
CREATE TABLE radar_sweeps (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    sweep TEXT NOT NULL,
    PRIMARY KEY (project, worktree)
);

-- Where an actor's work in `worktree` conflicts with what is in `other`.
CREATE TABLE conflicts (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    actor TEXT NOT NULL,
    rivals TEXT NOT NULL, -- the paths, by the other agent's handle
    told TEXT NOT NULL, -- the paths that a hook has told the actor of
    PRIMARY KEY (project, worktree, other, actor)
);

-- Mail and notices --------------------------------------------------------------------------------

-- A message's subject and body are the texts of its event, in the sending project's journal.
CREATE TABLE messages (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    id TEXT NOT NULL UNIQUE,
    thread TEXT NOT NULL, -- the id of its first message
    place BIGINT NOT NULL, -- in the thread, from 0
    at BIGINT NOT NULL,
    sender TEXT NOT NULL,
    to_project TEXT NOT NULL,
    to_actor TEXT, -- NULL for everyone there
    open_until BIGINT NOT NULL, -- until when a newcomer to that project gets it; 0 for never
    PRIMARY KEY (project, seq)
)
WITHOUT ROWID -- sqlite
;
CREATE INDEX messages_in_thread ON messages (thread, place) WHERE place > 0;
CREATE INDEX messages_open ON messages (to_project, at, seq) WHERE open_until > 0;

-- An actor's mail counters in a project.
CREATE TABLE mailboxes (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    total BIGINT NOT NULL DEFAULT 0, -- also the number of its last delivery
    unread BIGINT NOT NULL DEFAULT 0,
    told BIGINT NOT NULL DEFAULT 0, -- the last delivery that a hook has announced
    is_member INTEGER NOT NULL DEFAULT 0, -- it gets the mail for the whole project
    waiter TEXT, -- names the one process that may wake it
    wakes INTEGER NOT NULL DEFAULT 0, -- since a person last prompted it
    PRIMARY KEY (project, actor)
)
WITHOUT ROWID -- sqlite
;
CREATE INDEX mailboxes_by_actor ON mailboxes (actor, project);
CREATE INDEX mailboxes_of_members ON mailboxes (project, actor) WHERE is_member = 1;

-- Each message that an actor has received, numbered within its mailbox.
CREATE TABLE deliveries (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    number BIGINT NOT NULL,
    message TEXT NOT NULL,
    is_listed INTEGER NOT NULL DEFAULT 0,
    is_read INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project, actor, number)
)
WITHOUT ROWID -- sqlite
;
CREATE UNIQUE INDEX deliveries_of_message ON deliveries (message, actor);
CREATE INDEX deliveries_unread ON deliveries (project, actor, is_read, number, message) WHERE is_read = 0;

-- Messages that ask another project for work, and what became of them.
CREATE TABLE requests (
    message TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    to_project TEXT NOT NULL,
    state TEXT NOT NULL,
    deadline BIGINT NOT NULL,
    accepted_by TEXT, -- a handle
    task BIGINT
);
CREATE INDEX requests_open ON requests (project, deadline) WHERE state = 'open';
CREATE INDEX requests_by_task ON requests (to_project, task) WHERE task IS NOT NULL;

-- Announcements to a whole project. The text is in the event.
CREATE TABLE notices (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);
CREATE INDEX notices_by_expiry ON notices (project, expires_at);

-- Questions, approvals and access -----------------------------------------------------------------

-- Questions and effect requests: what agents have put to the operator.
CREATE TABLE petitions (
    project TEXT NOT NULL,
    kind TEXT NOT NULL,
    num BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    actor TEXT NOT NULL,
    state TEXT NOT NULL,
    reply TEXT, -- the message that carries the operator's latest word on it
    chosen INTEGER, -- which option, from 0
    expires_at BIGINT, -- of a grant
    PRIMARY KEY (project, kind, num)
);
CREATE INDEX petitions_by_state ON petitions (project, state, actor);

-- Whether each host may use a project whose `access` is "ask".
CREATE TABLE access (
    project TEXT NOT NULL,
    host TEXT NOT NULL,
    state TEXT NOT NULL,
    seq BIGINT NOT NULL, -- the event that led to this state
    PRIMARY KEY (project, host)
);

-- Runs --------------------------------------------------------------------------------------------

-- One attempt to turn a task into a merge.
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
    person TEXT, -- whose run it is: a token's owner, or `home:ID`; NULL if not known
    machine TEXT, -- the id of the home on whose disk `clone` is
    pushed TEXT, -- the last head that origin is known to hold
    is_hearsay INTEGER NOT NULL DEFAULT 0, -- 1 until a worker verifies a plan staged through a hub
    PRIMARY KEY (project, num)
);
CREATE INDEX runs_by_task ON runs (project, task, num);
CREATE INDEX runs_open ON runs (project, state) WHERE ended_at IS NULL;
CREATE INDEX runs_by_end ON runs (project, ended_at) WHERE ended_at IS NOT NULL;

-- Finds the journal events of a run.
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

-- Lanes that wait after a usage limit or an outage.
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

-- Each `treadle work` process.
CREATE TABLE shifts (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL, -- the event of its start
    process TEXT,
    stop_seq BIGINT,
    beat TEXT, -- which runs it would take, as JSON
    seen_at BIGINT, -- its last heartbeat
    PRIMARY KEY (project, seq)
);

-- What a worker copies to the store, for those who cannot read its disk. All of it is masked.
CREATE TABLE run_logs (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    tail TEXT NOT NULL,
    total BIGINT NOT NULL, -- the bytes that all its workers have logged
    copied BIGINT NOT NULL, -- how far the log file on the run's machine has been read
    PRIMARY KEY (project, run)
);

-- Likewise, the diff of a run.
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

-- Hubs and teams ----------------------------------------------------------------------------------

-- The tokens of a hub.
CREATE TABLE tokens (
    digest TEXT PRIMARY KEY, -- of the secret, which is kept nowhere
    name TEXT NOT NULL,
    owner TEXT NOT NULL, -- the person, who may have several
    role TEXT NOT NULL,
    projects TEXT, -- their ids; NULL for all, present and future
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

-- One-time links to the dashboard, and the browser sessions that they become.
CREATE TABLE logins (
    digest TEXT PRIMARY KEY,
    token TEXT NOT NULL, -- the digest of the token that it stands for
    is_link INTEGER NOT NULL,
    expires_at BIGINT NOT NULL
);

-- A team's memory: the markdown files that each hub and worker keeps a copy of.
CREATE TABLE memory_files (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    version BIGINT NOT NULL, -- the project's memory_version when it last changed
    size INTEGER NOT NULL, -- in bytes
    content TEXT NOT NULL,
    PRIMARY KEY (project, name)
);

-- A project on its way here, until all of it has come.
CREATE TABLE parcels (
    project TEXT NOT NULL,
    digest TEXT NOT NULL, -- of all its parts
    number INTEGER NOT NULL,
    at BIGINT NOT NULL,
    data TEXT NOT NULL, -- in base64
    PRIMARY KEY (project, digest, number)
);

-- Imports -----------------------------------------------------------------------------------------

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
