"""Postgres's advisory locks: one for each shard of tickers, and one for everything else.

A writer that stalls while it holds one loses it within a minute: the server ends its session, or
the next writer does, if its role may.
"""

import logging
import math
import random
import time

from psycopg2.errors import LockNotAvailable
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from tickertone.store.transaction import Lock

log = logging.getLogger(__name__)

SHARDS = 8
GENERAL_LOCK = 0x7469636B  # Every release takes this one, so an upgrade waits for older writers.
FIRST_SHARD_LOCK = GENERAL_LOCK + 1
PRESENCE_LOCK = FIRST_SHARD_LOCK + SHARDS  # Shared by the connections that store batches.
STALLED_SECONDS = 10

TAKE_A_FREE_SHARD = f"""
SELECT shard FROM unnest(%s) shard
WHERE pg_try_advisory_xact_lock({FIRST_SHARD_LOCK} + shard) LIMIT 1"""
WAIT_FOR = """
SET LOCAL lock_timeout = '3s'; SELECT pg_advisory_xact_lock(%s); SET LOCAL lock_timeout = DEFAULT"""
MAY_END = """(
SELECT w.rolsuper OR (pg_has_role(w.oid, h.oid, 'USAGE') AND NOT h.rolsuper)
FROM pg_roles w, pg_roles h WHERE w.rolname = {waiter} AND h.rolname = {holder})"""
ANY_WRITER_MAY_END_THIS = f"""
SELECT bool_and({MAY_END.format(waiter="r.rolname", holder="session_user")})
FROM pg_roles r WHERE r.rolcanlogin AND has_table_privilege(r.oid, 'buckets', 'INSERT')"""
# Of another role's session, only the process, the role and the application are visible.
# One that holds every lock has more to compute between statements, and gets longer.
HOLDER = f"""
SELECT a.pid, a.usename, a.application_name,
       CASE WHEN {MAY_END.format(waiter="current_user", holder="a.usename")}
                 AND a.wait_event_type = 'Client'
                 AND a.state_change < now() - make_interval(secs => %s) * (
                     SELECT CASE WHEN count(*) > {SHARDS} THEN 6 ELSE 1 END FROM pg_locks
                     WHERE pid = a.pid AND locktype = 'advisory' AND mode = 'ExclusiveLock')
            THEN pg_terminate_backend(a.pid) END
FROM pg_locks l JOIN pg_stat_activity a USING (pid)
WHERE l.locktype = 'advisory' AND l.objid = %s AND l.granted AND a.datname = current_database()"""
OTHER_WRITERS = f"""
SELECT count(*) FROM pg_locks l JOIN pg_stat_activity a USING (pid)
WHERE l.locktype = 'advisory' AND l.objid BETWEEN {GENERAL_LOCK} AND {PRESENCE_LOCK}
  AND a.datname = current_database()
  AND a.application_name <> current_setting('application_name')"""


def is_only_writer(connection: Connection) -> bool:
    """Announce this writer to the others, and say whether there are none."""
    if not connection.info.get("announced"):
        connection.exec_driver_sql(f"SELECT pg_advisory_lock_shared({PRESENCE_LOCK})")
        connection.info["announced"] = True
    others = connection.exec_driver_sql(OTHER_WRITERS).scalar()
    connection.rollback()
    return not others


def begin_holding(connection: Connection, lock: Lock, start: str) -> int:
    """Begin a transaction with the statements in `start`, take the lock, and return its shard."""
    run = connection.exec_driver_sql
    limits = _limits(connection, lock)
    reported: set[int] = set()
    while True:
        if choices := random.sample(list(lock.one_of), len(lock.one_of)):
            free = run(f"{start}; {limits}; {TAKE_A_FREE_SHARD}", (choices,)).scalar()
            if free is not None:
                return int(free)
            connection.rollback()
            keys = [FIRST_SHARD_LOCK + choices[0]]
        elif choices := sorted(lock.all_of):
            keys = [FIRST_SHARD_LOCK + shard for shard in choices]
        else:
            keys = [GENERAL_LOCK + each for each in range(1 + SHARDS * lock.everything)]
        run(start)
        if all(_wait_for(connection, key, reported) for key in keys):
            run(limits)
            return choices[0] if choices else 0


def may_copy(connection: Connection) -> bool:
    """Whether this session may use COPY while it holds a lock.

    No timeout ends a COPY that a frozen client has half sent, so every role that could be left
    waiting must be able to end the session. Otherwise rows go by INSERT, which does time out.
    """
    allowed, checked_at = connection.info.get("may copy", (False, -math.inf))
    if time.monotonic() - checked_at > STALLED_SECONDS:
        allowed = connection.exec_driver_sql(ANY_WRITER_MAY_END_THIS).scalar()
        connection.info["may copy"] = allowed, time.monotonic()
    return bool(allowed)


def _limits(connection: Connection, lock: Lock) -> str:
    idle = STALLED_SECONDS * (2 if lock.one_of or lock.all_of else 6)
    limits = [f"idle_in_transaction_session_timeout = '{idle}s'", "tcp_user_timeout = '30s'"]
    if not lock.flush:
        limits.append("synchronous_commit = off")
    return "; ".join(f"SET LOCAL {limit}" for limit in limits)


def _wait_for(connection: Connection, key: int, reported: set[int]) -> bool:
    """Wait a few seconds for a lock. Failing that, roll back, and name or evict its holder."""
    try:
        connection.exec_driver_sql(WAIT_FOR, (key,))
        return True
    except OperationalError as error:
        if not isinstance(error.orig, LockNotAvailable):
            raise
    connection.rollback()
    holders = connection.exec_driver_sql(HOLDER, (STALLED_SECONDS, key)).all()
    connection.rollback()
    what = "the general lock" if key == GENERAL_LOCK else f"shard {key - FIRST_SHARD_LOCK}"
    for pid, role, application, evicted in holders:
        holder = f"{application!r} (role {role}, server process {pid})"
        if evicted:
            log.warning("disconnected %s, which had stalled while holding %s", holder, what)
        elif pid not in reported:
            log.warning("waiting for %s, which is held by %s", what, holder)
        reported.add(pid)
    return False
