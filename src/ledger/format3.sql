-- From format 2 to format 3.

-- For an experiment that is inconclusive because it was refused a service: the options that would
-- let it through.
ALTER TABLE run ADD needs_reach TEXT;
CREATE INDEX refused_run ON run(goal, n) WHERE needs_reach NOT NULL;

-- A goal's baseline is replaced when a session first takes the goal: its iteration 0, with the
-- skips, ignore rules, dependencies and remote tips.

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
CREATE INDEX condition_by_iteration ON condition(goal, n);

-- A gate's refusal was a verdict by a judge called "gate".
INSERT INTO decision SELECT id, goal, n, time, outcome, feedback FROM verdict
  WHERE id IN (SELECT max(id) FROM verdict GROUP BY goal, n);
INSERT INTO condition
  SELECT goal, n, iif(judge = 'gate', 'gate', 'judge'), nullif(judge, 'gate'),
         iif(outcome = 'achieved', 'met', 'failed'), iif(outcome = 'achieved', NULL, 'agent'),
         iif(judge = 'gate', evidence, NULL), NULL
  FROM verdict ORDER BY id;
INSERT INTO condition
  SELECT goal, n, 'hidden', NULL, iif(judge = 'gate', 'failed', 'met'), NULL, NULL, NULL
  FROM verdict JOIN run USING (goal, n)
  WHERE view = 'hidden' AND (judge != 'gate' OR exit > 0) GROUP BY goal, n;
DELETE FROM verdict WHERE judge = 'gate';

CREATE TABLE tests(                   -- each test of a run, where all are known
  run      INTEGER PRIMARY KEY REFERENCES run,
  reported INTEGER NOT NULL,          -- by a reporter or a report, and not by the console
  coarse   INTEGER NOT NULL,          -- an entry may be a whole program
  size     INTEGER NOT NULL,
  data     BLOB NOT NULL              -- zlib; src/ledger/tests.c has the format
);

-- An experiment whose tests decide, and not its exit status.
ALTER TABLE run ADD by_tests INTEGER NOT NULL DEFAULT 0;
-- The failing tests that are known from the baseline, or allowed to change; one a line.
ALTER TABLE run ADD excused TEXT NOT NULL DEFAULT '';
-- The test is not fixed but changed: as it was, it fails on the new code.
ALTER TABLE fixed ADD is_changed INTEGER NOT NULL DEFAULT 0;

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
CREATE INDEX citation_by_criterion ON citation(verdict, criterion);

ALTER TABLE requirement ADD criterion TEXT;
ALTER TABLE requirement ADD why TEXT;
CREATE INDEX requirement_by_criterion ON requirement(verdict, criterion);
ALTER TABLE verdict ADD is_on_whole INTEGER NOT NULL DEFAULT 0;
ALTER TABLE verdict ADD has_ids INTEGER NOT NULL DEFAULT 0;
ALTER TABLE verdict ADD is_defective INTEGER NOT NULL DEFAULT 0;
ALTER TABLE judge_call ADD key TEXT;
CREATE INDEX judge_call_by_key ON judge_call(goal, key) WHERE key NOT NULL;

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

ALTER TABLE owner ADD pid_space INTEGER NOT NULL DEFAULT 0;
