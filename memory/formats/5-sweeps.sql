CREATE TABLE sweeps (
    seq BIGINT, id TEXT PRIMARY KEY, population_id TEXT, outcome_id TEXT, covariate_ids TEXT[],
    usual_ids TEXT[]);
CREATE TABLE glimpses (seq BIGINT, id TEXT PRIMARY KEY, third INTEGER, result JSON);
ALTER TABLE hypotheses ADD COLUMN sweep_id TEXT;
ALTER TABLE registrations ADD COLUMN stops_early BOOLEAN DEFAULT false;
ALTER TABLE tests ADD COLUMN stopped BOOLEAN DEFAULT false;
ALTER TABLE findings ADD COLUMN sweep_id TEXT;
ALTER TABLE findings ADD COLUMN firm_p DOUBLE;
ALTER TABLE findings ADD COLUMN is_firm BOOLEAN DEFAULT false;
ALTER TABLE properties ADD COLUMN examples TEXT[] DEFAULT [];
UPDATE openings SET state = 'closed' WHERE state = 'open' AND move = 'rival' AND command_id IS NULL;
