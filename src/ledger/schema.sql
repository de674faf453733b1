-- Format 1 of the ledger. A released format is never edited: see `migrations` in connection.c.
--
-- Rows are facts and are only ever added. The exceptions are `activity`, and what `goalctl gc`
-- frees. Times are milliseconds since the epoch, durations are milliseconds, and paths are the
-- file system's bytes. `n` is the number of an iteration within its goal.

CREATE TABLE goal(
  id             INTEGER PRIMARY KEY, -- shown as g1, g2, ...
  created        INTEGER NOT NULL,
  work_tree      TEXT NOT NULL,       -- its git folder below the common one, so that it can move
  root           TEXT NOT NULL,       -- where that work tree was
  dir            TEXT NOT NULL,       -- the goal's folder, as a suffix of root
  report         TEXT NOT NULL,       -- the agent's report, likewise
  settings       TEXT NOT NULL,       -- JSON, frozen at the start
  detected_check TEXT,
  objective      TEXT NOT NULL,
  ignore_rules   TEXT NOT NULL        -- JSON: the ignore files at the baseline
);

CREATE TABLE standing(                -- the state machine; a goal's last row is its present
  id               INTEGER PRIMARY KEY,
  goal             INTEGER NOT NULL REFERENCES goal,
  time             INTEGER NOT NULL,
  state            TEXT NOT NULL,
  reason           TEXT,
  detail           TEXT,              -- the question or error behind the state
  open_claim       INTEGER NOT NULL,  -- a claim that awaits its verdict, or 0
  since            INTEGER NOT NULL,  -- from here on, the fields of Counters in model.h
  waited           INTEGER NOT NULL,
  stops            INTEGER NOT NULL,
  claims           INTEGER NOT NULL,
  idle             INTEGER NOT NULL,
  stuck            INTEGER NOT NULL,
  attempts         INTEGER NOT NULL,
  timeouts         INTEGER NOT NULL,
  blocked_verdicts INTEGER NOT NULL,
  blocked_claims   INTEGER NOT NULL
);
CREATE INDEX standing_by_goal ON standing(goal);

CREATE TABLE owner(                   -- a goal's last row names the session whose stops it blocks
  id       INTEGER PRIMARY KEY,
  goal     INTEGER NOT NULL REFERENCES goal,
  time     INTEGER NOT NULL,
  host     TEXT,
  session  TEXT,
  pid      INTEGER NOT NULL,          -- the host's process
  started  INTEGER NOT NULL,          -- its start time, in the system's own unit
  released INTEGER NOT NULL
);
CREATE INDEX owner_by_goal ON owner(goal);

CREATE TABLE activity(                -- what happened since the last stop; overwritten
  goal           INTEGER PRIMARY KEY REFERENCES goal,
  time           INTEGER NOT NULL,
  tool_calls     INTEGER NOT NULL,
  subagents      INTEGER NOT NULL,
  subagent_stops INTEGER NOT NULL,
  needs_briefing INTEGER NOT NULL,
  doing          TEXT
);

CREATE TABLE message(                 -- what the user typed while the goal was live
  goal INTEGER NOT NULL REFERENCES goal,
  n    INTEGER NOT NULL,              -- the first iteration after it
  time INTEGER NOT NULL,
  text TEXT NOT NULL
);
CREATE INDEX message_by_goal ON message(goal, n);

CREATE TABLE claim(
  id    INTEGER PRIMARY KEY,
  goal  INTEGER NOT NULL REFERENCES goal,
  time  INTEGER NOT NULL,
  token TEXT NOT NULL UNIQUE,         -- from the claim's file, so that it counts once
  kind  TEXT NOT NULL,                -- done, blocked or wait
  text  TEXT NOT NULL
);
CREATE INDEX claim_by_goal ON claim(goal, kind);

CREATE TABLE report(                  -- each version of an agent's report, once
  sha256 TEXT PRIMARY KEY,
  text   TEXT NOT NULL
);

CREATE TABLE iteration(
  goal         INTEGER NOT NULL REFERENCES goal,
  n            INTEGER NOT NULL,      -- 0 is the baseline
  kind         TEXT NOT NULL,         -- baseline, stop or restore
  time         INTEGER NOT NULL,
  tree         TEXT NOT NULL,         -- in the private store
  head         TEXT NOT NULL,         -- empty if there is no commit
  is_shared    INTEGER NOT NULL,      -- another goal was at work in the checkout
  claim        INTEGER REFERENCES claim, -- a claim that is retried has several iterations
  report       TEXT REFERENCES report,
  last_message TEXT,
  commits      TEXT,                  -- since the baseline, one a line
  PRIMARY KEY(goal, n)
);

CREATE TABLE seen(                    -- trees and reports that are no longer progress
  goal   INTEGER NOT NULL REFERENCES goal,
  digest TEXT NOT NULL,
  PRIMARY KEY(goal, digest)
) WITHOUT ROWID;

CREATE TABLE change(                  -- since iteration n - 1
  goal     INTEGER NOT NULL REFERENCES goal,
  n        INTEGER NOT NULL,
  kind     TEXT NOT NULL,             -- added, modified, deleted or renamed
  path     TEXT NOT NULL,
  old_path TEXT NOT NULL,
  added    INTEGER,                   -- lines; NULL if it is not text that the store holds
  deleted  INTEGER
);
CREATE INDEX change_by_iteration ON change(goal, n);

CREATE TABLE skipped(                 -- what the snapshot left out
  goal INTEGER NOT NULL REFERENCES goal,
  n    INTEGER NOT NULL,
  path TEXT NOT NULL,
  why  TEXT NOT NULL
);
CREATE INDEX skipped_by_iteration ON skipped(goal, n);

CREATE TABLE run(
  id        INTEGER PRIMARY KEY,
  goal      INTEGER NOT NULL REFERENCES goal,
  n         INTEGER NOT NULL,         -- for a run between two stops, the later one
  command   TEXT NOT NULL,
  role      TEXT NOT NULL,            -- gate, detected, wait or observed
  view      TEXT NOT NULL,            -- submitted, baseline or old_tests
  tree      TEXT NOT NULL,
  exit      INTEGER,                  -- NULL if unknown, like the three counts
  timed_out INTEGER NOT NULL,
  duration  INTEGER NOT NULL,
  passed    INTEGER,
  failed    INTEGER,
  skipped   INTEGER,
  failing   TEXT NOT NULL,            -- names, one a line
  remark    TEXT                      -- why it was not run, or what could not be read
);
CREATE INDEX run_by_iteration ON run(goal, n);

CREATE TABLE output(                  -- masked, and at most 8 MiB
  run   INTEGER PRIMARY KEY REFERENCES run,
  codec TEXT NOT NULL,                -- zlib
  size  INTEGER NOT NULL,             -- before compression
  data  BLOB NOT NULL
);

CREATE TABLE finding(
  goal   INTEGER NOT NULL REFERENCES goal,
  n      INTEGER NOT NULL,
  kind   TEXT NOT NULL,
  path   TEXT,
  line   INTEGER NOT NULL,            -- 0 if there is none
  detail TEXT NOT NULL
);
CREATE INDEX finding_by_iteration ON finding(goal, n);

CREATE TABLE verdict(                 -- about the tree of its iteration
  id            INTEGER PRIMARY KEY,
  goal          INTEGER NOT NULL REFERENCES goal,
  n             INTEGER NOT NULL,
  time          INTEGER NOT NULL,
  outcome       TEXT NOT NULL,        -- achieved, not_achieved, waiting or blocked
  judge         TEXT NOT NULL,        -- or "gate"
  evidence      TEXT NOT NULL,
  feedback      TEXT NOT NULL,
  prompt_sha256 TEXT,
  fingerprint   TEXT,                 -- of the claim, if an equal one gets this verdict again
  UNIQUE(goal, n)
);

CREATE TABLE requirement(
  verdict INTEGER NOT NULL REFERENCES verdict,
  grade   TEXT NOT NULL,
  text    TEXT NOT NULL
);
CREATE INDEX requirement_by_verdict ON requirement(verdict);

CREATE TABLE judge_call(
  goal              INTEGER NOT NULL REFERENCES goal,
  n                 INTEGER NOT NULL,
  time              INTEGER NOT NULL,
  duration          INTEGER NOT NULL,
  judge             TEXT NOT NULL,
  model             TEXT,
  is_second_opinion INTEGER NOT NULL, -- made by `rejudge`
  error             TEXT,             -- why it gave no verdict
  prompt            TEXT,             -- exact, like the reply; NULL after gc
  reply             TEXT
);
CREATE INDEX judge_call_by_iteration ON judge_call(goal, n);

CREATE TABLE collected(               -- goals whose snapshots and output gc has freed
  goal INTEGER PRIMARY KEY REFERENCES goal,
  time INTEGER NOT NULL
);
