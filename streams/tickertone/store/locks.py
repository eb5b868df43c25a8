"""Postgres's advisory locks: one for each shard of tickers, and one for everything else.

A writer that stalls while it holds one loses it within a minute: the server ends its session, or
the next writer of the same role does.
"""

import logging
import random

from psycopg2.errors import LockNotAvailable
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from tickertone.store.transaction import Lock

log = logging.getLogger(__name__)

SHARDS = 8
GENERAL_LOCK = 0x7469636B  # Every release takes this one, so an upgrade waits for older writers.
FIRST_SHARD_LOCK = GENERAL_LOCK + 1
STALLED_SECONDS = 10

TAKE_A_FREE_SHARD = f"""
SELECT shard FROM unnest(%s) shard
WHERE pg_try_advisory_xact_lock({FIRST_SHARD_LOCK} + shard) LIMIT 1"""
WAIT_FOR = """
SET LOCAL lock_timeout = '3s'; SELECT pg_advisory_xact_lock(%s); SET LOCAL lock_timeout = DEFAULT"""
# Of another role's session, only the process, the role and the application are visible.
HOLDER = """
SELECT a.pid, a.usename, a.application_name,
       CASE WHEN a.usename = current_user AND a.wait_event_type = 'Client'
                 AND a.state_change < now() - make_interval(secs => %s)
            THEN pg_terminate_backend(a.pid) END
FROM pg_locks l JOIN pg_stat_activity a USING (pid)
WHERE l.locktype = 'advisory' AND l.objid = %s AND l.granted AND a.datname = current_database()"""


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
        else:
            keys = [GENERAL_LOCK + each for each in range(1 + SHARDS * lock.everything)]
        run(start)
        if all(_wait_for(connection, key, reported) for key in keys):
            run(limits)
            return choices[0] if choices else 0


def _limits(connection: Connection, lock: Lock) -> str:
    idle = STALLED_SECONDS * (2 if lock.one_of else 6)
    limits = [f"idle_in_transaction_session_timeout = '{idle}s'", "tcp_user_timeout = '30s'"]
    # No other timeout interrupts a COPY that a frozen client has half sent.
    if lock.one_of and (connection.dialect.server_version_info or ()) >= (17,):
        limits.append(f"transaction_timeout = '{6 * STALLED_SECONDS}s'")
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
