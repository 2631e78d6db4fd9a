ALTER TABLE designs ADD COLUMN added_ids TEXT[] DEFAULT [];
