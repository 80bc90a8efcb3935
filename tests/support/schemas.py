"""A store's schema as text that can be compared, whichever statements made it."""

import re

_OURS = "relnamespace = CAST(current_schema() AS regnamespace)"
_POSTGRESQL = f"""
    SELECT relname AS name, (
        SELECT string_agg(concat_ws(
            ' ', attname, format_type(atttypid, atttypmod),
            CASE WHEN attnotnull THEN 'NOT NULL' END,
            CASE WHEN attgenerated = 's' THEN 'GENERATED' END, pg_get_expr(adbin, adrelid)
        ), ', ' ORDER BY attnum)
        FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
        WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
    ) AS sql FROM pg_class c WHERE relkind IN ('r', 'v') AND {_OURS}
    UNION ALL SELECT relname, pg_get_indexdef(oid) FROM pg_class WHERE relkind = 'i' AND {_OURS}
    UNION ALL SELECT 'constraint ' || conname, pg_get_constraintdef(k.oid)
    FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid WHERE contype != 'n' AND {_OURS}
"""
"""The query for definitions. It omits views' queries, which each version prints differently."""
_SQLITE = "SELECT name, sql FROM sqlite_master WHERE sql NOT NULL AND name != 'backup_files'"


def describe(db):
    """Return the definition of each table, index, view and constraint, by name."""
    if db.engine == "postgresql":
        return dict(sorted((row["name"], row["sql"]) for row in db.query(_POSTGRESQL)))
    words = re.compile(r"\w+|'[^']*'|\S")
    return {row["name"]: " ".join(words.findall(row["sql"])) for row in db.query(_SQLITE)}
