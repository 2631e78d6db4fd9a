CREATE TABLE sizes (
    seq BIGINT, id TEXT PRIMARY KEY, alone JSON, joint JSON, control_ids TEXT[], pulled_in INTEGER);
