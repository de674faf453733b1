-- From format 1 to format 2. Read schema.sql first: this names only what differs.

-- goal, review, or commit_messages: a review whose objective they are.
ALTER TABLE goal ADD origin TEXT NOT NULL DEFAULT 'goal';

-- Stops in a row with no tool call and no claim, and claims in a row whose tree did not stand still.
ALTER TABLE standing ADD toolless INTEGER NOT NULL DEFAULT 0;
ALTER TABLE standing ADD voids    INTEGER NOT NULL DEFAULT 0;

-- An inconclusive run proves nothing, and its remark says why.
ALTER TABLE run ADD inconclusive INTEGER NOT NULL DEFAULT 0;
-- overlay or copy; NULL if it ran in the work tree, or not at all, or with no control (format 1).
ALTER TABLE run ADD scratch      TEXT;
-- none, bubblewrap, landlock or sandbox-exec; NULL if unknown.
ALTER TABLE run ADD confinement  TEXT;
-- Why a failing run may not have reached all of its tests, or NULL.
ALTER TABLE run ADD cut_short    TEXT;
-- An experiment that exited 0 with more failed tests than the check had, and so counts as failed.
ALTER TABLE run ADD hides_failure INTEGER NOT NULL DEFAULT 0;
UPDATE run SET inconclusive = 1 WHERE view != 'submitted' AND exit IS NULL;

-- Strength is each finding's own. In format 1 it went by the kind.
ALTER TABLE finding ADD strong INTEGER NOT NULL DEFAULT 0;
UPDATE finding SET strong = kind IN
  ('no_tests_ran', 'fewer_tests', 'test_removed', 'test_skipped', 'masked_failure');

-- An iteration may have a verdict from each of several judges. The last is the one that decided.
CREATE TABLE verdict2(
  id            INTEGER PRIMARY KEY,
  goal          INTEGER NOT NULL REFERENCES goal,
  n             INTEGER NOT NULL,
  time          INTEGER NOT NULL,
  outcome       TEXT NOT NULL,
  judge         TEXT NOT NULL,
  evidence      TEXT NOT NULL,
  feedback      TEXT NOT NULL,
  prompt_sha256 TEXT,
  fingerprint   TEXT
);
INSERT INTO verdict2 SELECT * FROM verdict;
DROP TABLE verdict;
ALTER TABLE verdict2 RENAME TO verdict;
CREATE INDEX verdict_by_iteration ON verdict(goal, n);

CREATE TABLE amendment(               -- what the user changed while the goal was live
  id       INTEGER PRIMARY KEY,
  goal     INTEGER NOT NULL REFERENCES goal,
  n        INTEGER NOT NULL,          -- the first iteration after it
  time     INTEGER NOT NULL,
  text     TEXT NOT NULL,             -- added to the objective; may be empty
  options  TEXT NOT NULL,             -- those that were given, as on a command line
  settings TEXT NOT NULL              -- JSON: all settings from then on
);
CREATE INDEX amendment_by_goal ON amendment(goal);

-- The tokens that were spent before the counters last began.
ALTER TABLE standing ADD earlier_tokens INTEGER NOT NULL DEFAULT 0;
-- NULL where the judge's program does not tell.
ALTER TABLE judge_call ADD tokens INTEGER;
-- The time that has been spent on the goal. For an older one, all the time that it was active.
ALTER TABLE activity ADD worked INTEGER NOT NULL DEFAULT 0;
UPDATE activity SET worked = (
  SELECT CAST(total(max(span, 0)) AS INTEGER)
  FROM (SELECT state, lead(time) OVER (ORDER BY id) - time AS span
        FROM standing WHERE standing.goal = activity.goal)
  WHERE state = 'active');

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
  test TEXT NOT NULL
);
CREATE INDEX fixed_by_iteration ON fixed(goal, n);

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
CREATE INDEX upstream_by_goal ON upstream(goal);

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
CREATE INDEX command_by_goal ON command(goal, n);

-- What each claim looks up, so that it costs the same however long the goal has run.
CREATE INDEX run_by_tree ON run(goal, tree);
CREATE INDEX passing_run ON run(goal, command) WHERE exit = 0 AND view = 'submitted';
