-- A pgasim trace: one run, complete in itself. docs/trace.md has examples.
--
-- Times are virtual nanoseconds from the beginning of start-up. Much happens within one
-- nanosecond, so `seq` columns number the run's events across all tables, in the order in which
-- they happened. In every table with an `id` and a time, ids rise with the row's first time.
-- Addresses are simulated. `line` counts from 1 in the file `sources.id = file`, and is NULL
-- where the runtime acted on its own. Thread 0 is a PE's main thread.

-- Keys: version, status ('ok', 'failed' or 'interrupted'), file, source, time_ns, replay (if the
-- run followed a token), the counts of the report, and every setting under its own name.
-- A trace of a real job has the key `imported`, and all of its times are 0.
CREATE TABLE run (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Source 0 is the scenario, or the C file that was run.
CREATE TABLE sources (id INTEGER PRIMARY KEY, path TEXT, text TEXT);

CREATE TABLE pes (pe INTEGER PRIMARY KEY, node INTEGER);

CREATE TABLE segments (
    pe INTEGER, segment INTEGER,
    kind TEXT,          -- heap, device or static
    base INTEGER, bytes INTEGER,
    user_bytes INTEGER, -- the rest of a heap is private to the runtime
    PRIMARY KEY (pe, segment)
) WITHOUT ROWID;

-- Named memory. A symmetric object has one offset on every PE, so it has one row.
CREATE TABLE objects (
    id INTEGER PRIMARY KEY, name TEXT,
    segment INTEGER,    -- NULL if it is not symmetric
    offset INTEGER, bytes INTEGER, created_ns INTEGER, freed_ns INTEGER
);

-- Format 2 added the next four tables. A C program's types: the parts of one have lower ids.
CREATE TABLE types (
    id INTEGER PRIMARY KEY,
    kind TEXT,          -- signed, unsigned, float, pointer, array, struct or opaque
    name TEXT,
    bytes INTEGER,      -- 0 for an array that goes on to the end of its object
    element INTEGER     -- of an array
);

CREATE TABLE type_members (
    struct INTEGER, position INTEGER, name TEXT, offset INTEGER, type INTEGER,
    PRIMARY KEY (struct, position)
) WITHOUT ROWID;

CREATE TABLE object_types (object INTEGER PRIMARY KEY, type INTEGER);

-- The row of `stores` with this seq stands for so many stores of a C program's loop.
CREATE TABLE merged_stores (seq INTEGER PRIMARY KEY, count INTEGER);

-- A library call.
CREATE TABLE ops (
    id INTEGER PRIMARY KEY, pe INTEGER, thread INTEGER,
    kind TEXT,          -- the statement's word: put, get_nbi, atomic, quiet, ..., init, finalize
    peer INTEGER, symbol TEXT, bytes INTEGER,
    start_ns INTEGER,
    end_ns INTEGER,     -- NULL if it never returned
    line INTEGER, file INTEGER,
    detail TEXT,        -- which atomic, which comparison, or the name of the C function
    context INTEGER,    -- 0 is the default context
    segment INTEGER,
    address INTEGER,    -- of the symmetric operand, as the caller sees it
    remote_address INTEGER, -- the same, translated with the peer's key
    key TEXT,           -- how the look-up went: own, hit, miss or computed
    value INTEGER,      -- the (first) word sent or fetched
    seq INTEGER, end_seq INTEGER
);

CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    op INTEGER,         -- the call that caused it; a reply has the op of its request
    kind TEXT,          -- rkey_req, rkey_resp, rkey_fail, modex, layout, barrier, collective,
                        -- put, ack, get, get_reply, atomic, atomic_reply,
                        -- rkey_revoke, rkey_revoked; or a kind that a plug-in adds
    src INTEGER, dst INTEGER,
    channel TEXT,       -- oob, runtime, rdma, send, fifo, fastbox
    segment INTEGER, bytes INTEGER,
    sent_ns INTEGER,
    delivered_ns INTEGER, -- NULL if lost, or still on its way when the run ended
    payload BLOB,       -- the wire bytes of rkey_* messages, as sent
    handled_ns INTEGER, -- later than delivered_ns if it had to wait for the target's progress
    seq INTEGER, delivered_seq INTEGER, handled_seq INTEGER
);

-- The payload of a key message, piece by piece. The pieces cover it without gaps.
CREATE TABLE message_fields (
    message INTEGER, offset INTEGER, bytes INTEGER,
    name TEXT,          -- count, type, segment, transports, transport, va_base, len, key, id, ...
    value INTEGER,      -- NULL for opaque bytes
    meaning TEXT,       -- a few words for the reader
    PRIMARY KEY (message, offset)
) WITHOUT ROWID;

-- After a large allgather, this and `transitions` are views: see traces/writer/folds.h.
CREATE TABLE keys (
    id INTEGER PRIMARY KEY, time_ns INTEGER, op INTEGER, pe INTEGER,
    peer INTEGER,       -- the key's owner
    segment INTEGER,
    transport INTEGER,  -- which of the segment's keys
    event TEXT,         -- see KEY_EVENTS in model/event.h
    base INTEGER,
    bytes INTEGER,      -- pack: the size of the key block; otherwise the key's length
    kind TEXT,          -- generic, shared or empty
    context INTEGER, seq INTEGER
);

-- The protocol's state tables, taken or not. A machine starts in its first rule's from_state.
CREATE TABLE rules (
    id INTEGER PRIMARY KEY, machine TEXT, from_state TEXT, event TEXT, action TEXT, to_state TEXT
);

CREATE TABLE transitions (
    id INTEGER PRIMARY KEY, time_ns INTEGER, pe INTEGER,
    machine TEXT, from_state TEXT, event TEXT, to_state TEXT,
    op INTEGER,
    peer INTEGER, segment INTEGER, -- what the step was about, where that is known
    seq INTEGER
);

-- A thread stood still.
CREATE TABLE waits (
    id INTEGER PRIMARY KEY, op INTEGER, pe INTEGER, thread INTEGER,
    reason TEXT,        -- see WAIT_REASONS in model/event.h; 'compute' is time outside the library
    peer INTEGER, start_ns INTEGER,
    end_ns INTEGER,     -- NULL if it never ended
    line INTEGER, file INTEGER, seq INTEGER, end_seq INTEGER
);

-- Symmetric memory was written: by a local store (op is NULL) or by a call's data landing.
CREATE TABLE stores (
    id INTEGER PRIMARY KEY, time_ns INTEGER,
    pe INTEGER,         -- whose memory
    op INTEGER, segment INTEGER, offset INTEGER, bytes INTEGER,
    value INTEGER,      -- the first word written
    data BLOB,          -- the first 128 bytes, if more than a word was written
    line INTEGER, file INTEGER, seq INTEGER
);

-- Something that a transport or protocol did without a message of its own.
CREATE TABLE marks (
    id INTEGER PRIMARY KEY, time_ns INTEGER, op INTEGER, pe INTEGER,
    kind TEXT,          -- see MARKS in model/event.h
    peer INTEGER, amount INTEGER, seq INTEGER
);

CREATE TABLE faults (
    id INTEGER PRIMARY KEY, time_ns INTEGER,
    kind TEXT,          -- drop, duplicate, corrupt, delay, refuse, crash, attach, register, timeout
    pe INTEGER, message INTEGER,
    line INTEGER,       -- of the fault statement; NULL if a search or a user placed it
    seq INTEGER
);

-- The teacher's captions.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, time_ns INTEGER, pe INTEGER, thread INTEGER, text TEXT,
    line INTEGER, file INTEGER, seq INTEGER
);

-- A line that the program printed, without its newline.
CREATE TABLE output (
    id INTEGER PRIMARY KEY, time_ns INTEGER, pe INTEGER, thread INTEGER, text TEXT,
    line INTEGER, file INTEGER, seq INTEGER
);

CREATE TABLE observations (
    id INTEGER PRIMARY KEY, time_ns INTEGER, pe INTEGER, name TEXT, value INTEGER, seq INTEGER
);

CREATE TABLE findings (
    id INTEGER PRIMARY KEY, time_ns INTEGER, kind TEXT, pe INTEGER, line INTEGER,
    message TEXT,       -- may have several lines; the first stands alone
    file INTEGER, op INTEGER, seq INTEGER
);

-- After a deadlock or livelock: who waits for whom. A thread has a row for each PE it waits for.
CREATE TABLE blocked (
    pe INTEGER, thread INTEGER, op INTEGER, line INTEGER, file INTEGER, reason TEXT,
    peer INTEGER,       -- NULL if any PE could end the wait
    description TEXT
);

-- For finding what was under way at some moment without a scan. A row of ops, messages or waits is
-- listed here if 1,024 more rows of its table began before it ended; fewer than 2^reach did.
CREATE TABLE long_rows (
    name TEXT, reach INTEGER, id INTEGER, PRIMARY KEY (name, reach, id)
) WITHOUT ROWID;
