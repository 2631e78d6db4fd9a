ALTER TABLE samplings ADD COLUMN exhausted BOOLEAN DEFAULT false;
ALTER TABLE samplings ADD COLUMN class_size INTEGER DEFAULT 0;
UPDATE samplings SET exhausted = true WHERE frame != '' AND named = frame_size;
CREATE TABLE given_rows (id TEXT PRIMARY KEY, seq BIGINT, name TEXT, context TEXT, cells JSON);
