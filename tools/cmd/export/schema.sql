-- docs/export.md explains each column. Times are nanoseconds since the earliest process started.
PRAGMA user_version = 1;

CREATE TABLE processes (
    process INTEGER PRIMARY KEY, pid INTEGER, parent_pid INTEGER, program TEXT, host TEXT,
    rank INTEGER, start_ns INTEGER, start_unix_ns INTEGER, complete INTEGER);

CREATE TABLE threads (process INTEGER, thread INTEGER, tid INTEGER, name TEXT);

CREATE TABLE devices (
    process INTEGER, device INTEGER, id TEXT, name TEXT, type TEXT, platform TEXT,
    driver_version TEXT, parent INTEGER);

CREATE TABLE builds (
    process INTEGER, build INTEGER, step TEXT, options TEXT, status TEXT, start_ns INTEGER,
    duration_ns INTEGER, log TEXT);

CREATE TABLE calls (
    process INTEGER, thread INTEGER, name TEXT, start_ns INTEGER, duration_ns INTEGER,
    outcome TEXT, status INTEGER, command INTEGER, arguments TEXT);

CREATE TABLE commands (
    process INTEGER, thread INTEGER, name TEXT, kind TEXT, command INTEGER, queue INTEGER,
    device INTEGER, outcome TEXT, status INTEGER, enqueued_ns INTEGER, queued_ns INTEGER,
    submit_ns INTEGER, start_ns INTEGER, end_ns INTEGER, duration_ns INTEGER, global_size TEXT,
    local_size TEXT, build INTEGER, direction TEXT, bytes INTEGER, blocking INTEGER,
    sampled_one_in INTEGER,
    timed_by TEXT, event_excess_ns INTEGER, error_ns INTEGER, code TEXT);
CREATE TABLE own_time (process INTEGER, thread INTEGER, start_ns INTEGER, duration_ns INTEGER);

CREATE TABLE memory (process INTEGER, time_ns INTEGER, bytes INTEGER);

CREATE TABLE marks (process INTEGER, thread INTEGER, name TEXT, time_ns INTEGER, details TEXT);

CREATE TABLE warnings (id TEXT, message TEXT);
