ALTER TABLE tasks ADD COLUMN band TEXT; -- a task that has one is a track
CREATE INDEX tasks_tracks ON tasks (project, band, num) WHERE band IS NOT NULL;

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
