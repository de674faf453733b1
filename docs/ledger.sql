-- The tables of the ledger, format 3, without their indexes. The scripts in src/ledger make them,
-- and a test holds this page to the result.
--
-- Rows are facts and are only ever added, unless a table says otherwise. `goalctl gc` frees some,
-- and a goal's baseline is replaced when a session first takes it. Times are milliseconds since the
-- epoch, durations are milliseconds, and paths are the file system's bytes. `n` is the number of an
-- iteration within its goal.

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
  ignore_rules   TEXT NOT NULL,       -- JSON: the ignore files at the baseline
  origin         TEXT NOT NULL        -- goal, review or commit_messages
);

CREATE TABLE standing(                -- the state machine; a goal's last row is its present
  id               INTEGER PRIMARY KEY,
  goal             INTEGER NOT NULL REFERENCES goal,
  time             INTEGER NOT NULL,
  state            TEXT NOT NULL,
  reason           TEXT,
  detail           TEXT,              -- the question or error behind the state
  open_claim       INTEGER NOT NULL,  -- a claim that awaits its verdict, or 0
  since            INTEGER NOT NULL,  -- from here on, the fields of Counters in model/loop.h
  waited           INTEGER NOT NULL,
  stops            INTEGER NOT NULL,
  claims           INTEGER NOT NULL,
  idle             INTEGER NOT NULL,
  stuck            INTEGER NOT NULL,
  attempts         INTEGER NOT NULL,
  timeouts         INTEGER NOT NULL,
  blocked_verdicts INTEGER NOT NULL,
  blocked_claims   INTEGER NOT NULL,
  toolless         INTEGER NOT NULL,
  voids            INTEGER NOT NULL,
  earlier_tokens   INTEGER NOT NULL
);

CREATE TABLE owner(                   -- a goal's last row names the session whose stops it blocks
  id       INTEGER PRIMARY KEY,
  goal     INTEGER NOT NULL REFERENCES goal,
  time     INTEGER NOT NULL,
  host     TEXT,
  session  TEXT,
  pid      INTEGER NOT NULL,          -- the host's process
  started  INTEGER NOT NULL,          -- its start time, in the system's own unit
  released INTEGER NOT NULL,
  pid_space INTEGER NOT NULL DEFAULT 0 -- the inode of its pid namespace, or 0
);

CREATE TABLE activity(                -- what happened since the last stop; overwritten
  goal           INTEGER PRIMARY KEY REFERENCES goal,
  time           INTEGER NOT NULL,
  tool_calls     INTEGER NOT NULL,
  subagents      INTEGER NOT NULL,
  subagent_stops INTEGER NOT NULL,
  needs_briefing INTEGER NOT NULL,
  doing          TEXT,
  worked         INTEGER NOT NULL     -- all the time spent on the goal
);

CREATE TABLE message(                 -- what the user typed while the goal was live
  goal INTEGER NOT NULL REFERENCES goal,
  n    INTEGER NOT NULL,              -- the first iteration after it
  time INTEGER NOT NULL,
  text TEXT NOT NULL
);

CREATE TABLE claim(
  id    INTEGER PRIMARY KEY,
  goal  INTEGER NOT NULL REFERENCES goal,
  time  INTEGER NOT NULL,
  token TEXT NOT NULL UNIQUE,         -- from the claim's file, so that it counts once
  kind  TEXT NOT NULL,                -- done, blocked, wait or progress
  text  TEXT NOT NULL
);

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

CREATE TABLE skipped(                 -- what the snapshot left out
  goal INTEGER NOT NULL REFERENCES goal,
  n    INTEGER NOT NULL,
  path TEXT NOT NULL,
  why  TEXT NOT NULL
);

CREATE TABLE run(
  id        INTEGER PRIMARY KEY,
  goal      INTEGER NOT NULL REFERENCES goal,
  n         INTEGER NOT NULL,         -- for a run between two stops, the later one
  command   TEXT NOT NULL,
  role      TEXT NOT NULL,            -- gate, detected, wait or observed
  view      TEXT NOT NULL,            -- submitted, baseline, old_tests, new_tests or hidden
  tree      TEXT NOT NULL,
  exit      INTEGER,                  -- NULL if unknown, like the three counts
  timed_out INTEGER NOT NULL,
  duration  INTEGER NOT NULL,
  passed    INTEGER,
  failed    INTEGER,
  skipped   INTEGER,
  failing   TEXT NOT NULL,            -- names, one a line
  remark    TEXT,                     -- why it was not run, or what could not be read
  inconclusive  INTEGER NOT NULL,     -- it proves nothing, and the remark says why
  scratch       TEXT,                 -- overlay or copy; NULL in the work tree
  confinement   TEXT,
  cut_short     TEXT,                 -- why it may not have reached every test
  hides_failure INTEGER NOT NULL,     -- it exited 0, and yet counts as failed
  needs_reach   TEXT,                 -- the options that would let it through
  by_tests      INTEGER NOT NULL,     -- its tests decide, and not its exit status
  excused       TEXT NOT NULL         -- failures that are known, or allowed to change
);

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
  detail TEXT NOT NULL,
  strong INTEGER NOT NULL
);

CREATE TABLE verdict(                 -- a judge's, about the tree of its iteration
  id            INTEGER PRIMARY KEY,
  goal          INTEGER NOT NULL REFERENCES goal,
  n             INTEGER NOT NULL,
  time          INTEGER NOT NULL,
  outcome       TEXT NOT NULL,        -- achieved, not_achieved, waiting or blocked
  judge         TEXT NOT NULL,
  evidence      TEXT NOT NULL,
  feedback      TEXT NOT NULL,
  prompt_sha256 TEXT,
  fingerprint   TEXT,                 -- of the claim, if an equal one gets this verdict again
  is_on_whole   INTEGER NOT NULL,     -- a script gave it, which grades no criteria
  has_ids       INTEGER NOT NULL,     -- the judge named criteria by their ids
  is_defective  INTEGER NOT NULL      -- a no only since the judge, asked twice, left a doubt
);

CREATE TABLE requirement(
  verdict   INTEGER NOT NULL REFERENCES verdict,
  grade     TEXT NOT NULL,
  text      TEXT NOT NULL,
  criterion TEXT,                     -- its id
  why       TEXT                      -- what else the judge said of it
);

CREATE TABLE judge_call(              -- added as it begins, and filled in as it ends
  goal              INTEGER NOT NULL REFERENCES goal,
  n                 INTEGER NOT NULL,
  time              INTEGER NOT NULL,
  duration          INTEGER NOT NULL,
  judge             TEXT NOT NULL,
  model             TEXT,
  is_second_opinion INTEGER NOT NULL, -- made by `rejudge`
  error             TEXT,             -- why it gave no verdict
  prompt            TEXT,             -- exact, like the reply; NULL after gc
  reply             TEXT,
  tokens            INTEGER,          -- NULL where the program does not tell
  key               TEXT              -- by which the claim's next attempt finds the reply
);

CREATE TABLE collected(               -- goals whose snapshots and output gc has freed
  goal INTEGER PRIMARY KEY REFERENCES goal,
  time INTEGER NOT NULL
);

CREATE TABLE amendment(               -- what the user changed while the goal was live
  id       INTEGER PRIMARY KEY,
  goal     INTEGER NOT NULL REFERENCES goal,
  n        INTEGER NOT NULL,          -- the first iteration after it
  time     INTEGER NOT NULL,
  text     TEXT NOT NULL,             -- added to the objective; may be empty
  options  TEXT NOT NULL,             -- those that were given, as on a command line
  settings TEXT NOT NULL              -- JSON: all settings from then on
);

CREATE TABLE spending(                -- a goal's tokens so far; overwritten
  goal  INTEGER PRIMARY KEY REFERENCES goal,
  agent INTEGER,                      -- NULL until a program has told
  judge INTEGER
);

CREATE TABLE bookmark(                -- how far a transcript is read; kept while it is needed
  host     TEXT NOT NULL,
  session  TEXT NOT NULL,
  goal     INTEGER NOT NULL REFERENCES goal,
  path     TEXT NOT NULL,
  position INTEGER NOT NULL,          -- in bytes
  PRIMARY KEY (host, session, goal, path)
) WITHOUT ROWID;

CREATE TABLE answer(                  -- those met in transcripts, so that none counts twice
  goal   INTEGER NOT NULL REFERENCES goal,
  id     TEXT NOT NULL,
  tokens INTEGER NOT NULL,
  PRIMARY KEY (goal, id)
) WITHOUT ROWID;

CREATE TABLE fixed(                   -- tests that fail without the change and pass with it
  goal INTEGER NOT NULL REFERENCES goal,
  n    INTEGER NOT NULL,
  test TEXT NOT NULL,
  is_changed INTEGER NOT NULL         -- or instead: as it was, it fails on the new code
);

CREATE TABLE hidden_file(             -- the --hidden folder, as it was when it was named
  goal       INTEGER NOT NULL REFERENCES goal,
  path       TEXT NOT NULL,
  executable INTEGER NOT NULL,
  size       INTEGER NOT NULL,
  data       BLOB NOT NULL,           -- zlib, so that no search of the repository shows its text
  PRIMARY KEY (goal, path)
);

CREATE TABLE upstream(                -- a goal's last row has its baseline's tree, if it has any
  id      INTEGER PRIMARY KEY,
  goal    INTEGER NOT NULL REFERENCES goal,
  n       INTEGER NOT NULL,           -- the first iteration that it holds for
  tree    TEXT NOT NULL,              -- iteration 0's, with all of upstream's work since
  commits TEXT,                       -- a line for each commit of that work
  doubt   TEXT                        -- what could not be told from the agent's work
);

CREATE TABLE remote_tip(              -- each remote's default branch, when the goal began
  goal INTEGER NOT NULL REFERENCES goal,
  ref  TEXT NOT NULL,
  tip  TEXT NOT NULL,
  PRIMARY KEY (goal, ref)
);

CREATE TABLE dependencies(            -- the ignored dependency folders at the baseline
  goal  INTEGER PRIMARY KEY REFERENCES goal,
  state BLOB NOT NULL
);

CREATE TABLE command(                 -- the agent's shell commands that are no test runs
  id     INTEGER PRIMARY KEY,
  goal   INTEGER NOT NULL REFERENCES goal,
  n      INTEGER NOT NULL,
  text   TEXT NOT NULL,
  exit   INTEGER,
  output TEXT NOT NULL                -- only its end
);

CREATE TABLE decision(                -- what was made of an iteration's claim
  id       INTEGER PRIMARY KEY,
  goal     INTEGER NOT NULL REFERENCES goal,
  n        INTEGER NOT NULL,
  time     INTEGER NOT NULL,
  outcome  TEXT,                      -- NULL, like the feedback, if the claim got no verdict
  feedback TEXT,
  UNIQUE(goal, n)
);

CREATE TABLE condition(               -- its list; a goal completes only if each is met
  goal    INTEGER NOT NULL REFERENCES goal,
  n       INTEGER NOT NULL,
  kind    TEXT NOT NULL,
  subject TEXT,
  status  TEXT NOT NULL,              -- met, failed or unknown
  mender  TEXT,                       -- agent or user
  detail  TEXT,
  cure    TEXT
);

CREATE TABLE tests(                   -- each test of a run, where all are known
  run      INTEGER PRIMARY KEY REFERENCES run,
  reported INTEGER NOT NULL,          -- by a reporter or a report, and not by the console
  coarse   INTEGER NOT NULL,          -- an entry may be a whole program
  size     INTEGER NOT NULL,
  data     BLOB NOT NULL              -- zlib; src/ledger/tests.c has the format
);

CREATE TABLE plan(                    -- what --plan named, as it was when the goal began
  goal  INTEGER PRIMARY KEY REFERENCES goal,
  title TEXT NOT NULL,
  text  TEXT NOT NULL
);

CREATE TABLE plan_item(               -- a file that it binds, or else what it puts out of scope
  goal    INTEGER NOT NULL REFERENCES goal,
  is_file INTEGER NOT NULL,
  text    TEXT NOT NULL
);

CREATE TABLE criterion(               -- the last three columns are set later
  goal     INTEGER NOT NULL REFERENCES goal,
  id       TEXT NOT NULL COLLATE NOCASE,
  text     TEXT NOT NULL,
  n        INTEGER NOT NULL,          -- whose verdict added it; 0 if the plan has it
  reported INTEGER,                   -- the last iteration for which the agent called it done
  dropped  INTEGER,                   -- the first iteration after --drop
  why      TEXT,                      -- the text of that amendment
  UNIQUE(goal, id)
);

CREATE TABLE citation(                -- what a judge points to for a criterion's grade
  verdict   INTEGER NOT NULL REFERENCES verdict,
  criterion TEXT NOT NULL,
  text      TEXT NOT NULL,
  kind      TEXT NOT NULL,            -- file, test, run, message or other
  status    TEXT NOT NULL,            -- met, failed or unknown
  path      TEXT,
  number    INTEGER NOT NULL          -- the line, run or message; or 0
);

CREATE TABLE branch(                  -- of a goal that has its own work tree; overwritten
  goal         INTEGER PRIMARY KEY REFERENCES goal,
  home         TEXT NOT NULL,         -- where it was queued; goal.work_tree changes as it begins
  is_of_queue  INTEGER NOT NULL,      -- from here on, the fields of Branch in model/branch.h
  name         TEXT,
  work_tree    TEXT,
  start        TEXT,
  result       TEXT,
  committed    INTEGER,               -- when the result was recorded
  is_spent     INTEGER NOT NULL,
  is_set_aside INTEGER NOT NULL,
  problem      TEXT,
  base_goal    INTEGER NOT NULL,
  left_out     TEXT,
  is_dropped   INTEGER NOT NULL
);
