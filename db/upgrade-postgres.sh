#!/bin/sh
# Move Compose's database from Postgres 17, in $OLD_DATA, to 18, in $PGDATA. The old one is kept.
set -eu

start() {
    socket=$(mktemp -d)
    export PGHOST="$socket" PGUSER=tickertone
    pg_ctl start -D "$1" -w -t 600 -o "-c listen_addresses= -k $socket" -l "$socket/log" >&2
}

case $1 in
start) # Stands before the image's entry point, which would create an empty database.
    if [ -s "$OLD_DATA/PG_VERSION" ] && [ ! -s "$PGDATA/PG_VERSION" ]; then
        echo "Your data is in Postgres 17's volume: follow the upgrade step in CHANGELOG.md." >&2
        exit 1
    fi
    shift
    exec "$@"
    ;;
dump) # With 17's programs, to standard output.
    start "$OLD_DATA"
    trap 'pg_ctl stop -D "$OLD_DATA" -w >&2' EXIT
    pg_dumpall
    ;;
restore) # With 18's programs, from standard input. $PGDATA appears only once it is complete.
    if [ -s "$PGDATA/PG_VERSION" ]; then
        echo "Postgres 18 already has a database, which was left alone." >&2
        exit 1
    fi
    staging="$PGDATA.restoring"
    rm -rf "$staging"
    initdb -D "$staging" -U tickertone -E UTF8 --auth-local=trust --auth-host=scram-sha-256 >&2
    echo "host all all all scram-sha-256" >>"$staging/pg_hba.conf"
    start "$staging"
    trap 'pg_ctl stop -D "$staging" -w >&2' EXIT
    # The dump's last comment becomes a marker, which a dump that was cut short cannot set.
    {
        sed -e '/^CREATE ROLE tickertone;$/d' \
            -e 's/^-- PostgreSQL database cluster dump complete$/SET tickertone.complete = on;/'
        printf '%s\n' '' 'SHOW tickertone.complete;' '\getenv password POSTGRES_PASSWORD' \
            "ALTER ROLE tickertone PASSWORD :'password';"
    } | psql -X -q -v ON_ERROR_STOP=1 -d postgres -A -t | tail -n 1 | grep -qx on || {
        echo "The dump is incomplete or could not be restored. Nothing was changed." >&2
        exit 1
    }
    vacuumdb --all --analyze-only --quiet
    trap - EXIT
    pg_ctl stop -D "$staging" -w >&2
    mv -T "$staging" "$PGDATA"
    ;;
esac
