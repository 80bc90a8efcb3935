"""Starting DBOS behind a connection pooler, where no session outlasts a transaction."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from dbos import DBOSConfig
from sqlalchemy import Engine, event

from treadle.home import Home
from treadle.store.database import LOCK_TIMEOUT


def _without_session_lock(_: Any, __: Any, sql: str, parameters: Any, *___: Any) -> tuple[str, Any]:
    """Turn DBOS's session lock on its migrations into a transaction lock.

    Behind a pooler, it would unlock in another session.
    """
    return sql.replace("pg_try_advisory_lock(", "pg_try_advisory_xact_lock("), parameters


@contextmanager
def _pooler_config(home: Home) -> Iterator[DBOSConfig]:
    """Yield the extra DBOS settings that a connection pooler needs, if there is one.

    Launch DBOS inside the block. Behind a pooler, no session outlasts a transaction.
    """
    if home.database_url is None:
        yield {}
        return
    from treadle.store.postgres import Postgres

    with closing(Postgres(home.database_url, LOCK_TIMEOUT)) as db:
        if not db.is_pooled:
            yield {}
            return
        event.listen(Engine, "before_cursor_execute", _without_session_lock, retval=True)
        with db.long_lock("treadle pipeline"):
            yield {
                "db_engine_kwargs": {"connect_args": {"prepare_threshold": None}},
                "sys_db_idle_transaction_timeout_sec": 0,  # it would be set for the session
            }
