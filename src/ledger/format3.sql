-- From format 2 to format 3.

-- For an experiment that is inconclusive because it was refused a service: the options that would
-- let it through.
ALTER TABLE run ADD needs_reach TEXT;
CREATE INDEX refused_run ON run(goal, n) WHERE needs_reach NOT NULL;

-- A goal's baseline is replaced when a session first takes the goal: its iteration 0, with the
-- skips, ignore rules, dependencies and remote tips.
