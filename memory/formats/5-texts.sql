CREATE TABLE texts (seq BIGINT, id TEXT PRIMARY KEY, text TEXT);
CREATE TABLE codings (
    seq BIGINT, id TEXT PRIMARY KEY, property_id TEXT, read INTEGER, texts INTEGER, agreement DOUBLE);
ALTER TABLE populations ADD COLUMN text_column TEXT DEFAULT '';
ALTER TABLE populations ADD COLUMN grouped_by TEXT DEFAULT '';
ALTER TABLE entities ADD COLUMN cluster TEXT DEFAULT '';
ALTER TABLE properties ADD COLUMN coded BOOLEAN DEFAULT false;
ALTER TABLE properties ADD COLUMN phrases TEXT[] DEFAULT [];
