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

-- Whose tokens may act as it: '' for nobody's, and NULL until it first acts.
ALTER TABLE actors ADD COLUMN owner TEXT DEFAULT '';

-- As its hooks last measured it, where its transcript is on a machine behind a hub.
ALTER TABLE actors ADD COLUMN context_tokens BIGINT;

-- For a clone that is known through a hub: its `access`, as an operator last published it.
ALTER TABLE clones ADD COLUMN access TEXT;

CREATE INDEX results_by_expiry ON results (project, expires_at) WHERE expires_at IS NOT NULL;

-- A team's memory: the markdown files that each hub and worker keeps a copy of.
CREATE TABLE memory_files (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    version BIGINT NOT NULL, -- the project's memory_version when it last changed
    size INTEGER NOT NULL, -- in bytes
    content TEXT NOT NULL,
    PRIMARY KEY (project, name)
);

-- Rises with each change to those. NULL until the first.
ALTER TABLE projects ADD COLUMN memory_version BIGINT;

-- The hub that `hub move` took it to; and the process that is still sending it, if one is.
ALTER TABLE projects ADD COLUMN moved_to TEXT;
ALTER TABLE projects ADD COLUMN mover TEXT;

-- A project on its way here, until all of it has come.
CREATE TABLE parcels (
    project TEXT NOT NULL,
    digest TEXT NOT NULL, -- of all its parts
    number INTEGER NOT NULL,
    at BIGINT NOT NULL,
    data TEXT NOT NULL, -- in base64
    PRIMARY KEY (project, digest, number)
);
