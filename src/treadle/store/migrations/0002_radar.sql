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
