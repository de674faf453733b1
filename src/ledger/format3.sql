-- From format 2 to format 3.

-- For an experiment that is inconclusive because it was refused a service: the options that would
-- let it through.
ALTER TABLE run ADD needs_reach TEXT;
