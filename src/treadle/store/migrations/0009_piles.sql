-- Tasks that are alike in all that readiness depends on form a pile, so a board is counted by its
-- piles. A pile's name states facts alone: the workflow and the holder's life are asked later.
ALTER TABLE tasks ADD COLUMN pile TEXT;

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

UPDATE tasks SET pile = (SELECT due FROM sorting s WHERE s.project = tasks.project AND s.num = tasks.num);
INSERT INTO piles (project, pile, status, assignee, minutes, size)
SELECT project, pile, status, assignee, minutes, COUNT(*) FROM tasks
GROUP BY project, pile, status, assignee, minutes;

CREATE INDEX tasks_by_pile ON tasks (project, pile, priority, num);
DROP INDEX IF EXISTS dependencies_by_status;

-- So that a claim's neighbours are found without reading every held task.
CREATE INDEX tasks_with_paths ON tasks (project, repository) WHERE repository IS NOT NULL;
CREATE INDEX tasks_by_source ON tasks (project, source, num) WHERE source IS NOT NULL;

CREATE INDEX tasks_by_change ON tasks (project, status, updated_at, num);
