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

-- When its hooks last began a turn in the project, or first ran there.
ALTER TABLE presence ADD COLUMN hooked_at BIGINT NOT NULL DEFAULT 0;
CREATE INDEX presence_by_actor ON presence (actor, project);

CREATE TABLE notices (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);
CREATE INDEX notices_by_expiry ON notices (project, expires_at);

-- Agents to tell when the claim on a task ends.
CREATE TABLE watchers (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL,
    because BIGINT NOT NULL, -- the watcher's own task that it bears on, or 0
    PRIMARY KEY (project, task, actor, because)
);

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

-- The tasks that a question blocks, while it is open.
CREATE TABLE holds (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    question BIGINT NOT NULL,
    is_open INTEGER NOT NULL,
    PRIMARY KEY (project, task, question)
);

ALTER TABLE results ADD COLUMN expires_at BIGINT;

CREATE TABLE access (
    project TEXT NOT NULL,
    host TEXT NOT NULL,
    state TEXT NOT NULL,
    seq BIGINT NOT NULL, -- the event that led to this state
    PRIMARY KEY (project, host)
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
