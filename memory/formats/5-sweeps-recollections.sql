CREATE TABLE recollections (
    seq BIGINT, id TEXT PRIMARY KEY, exposure_id TEXT, outcome_id TEXT, direction INTEGER,
    origin TEXT, grade TEXT, result JSON, alone JSON, hypothesis_id TEXT);
