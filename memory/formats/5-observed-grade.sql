ALTER TABLE findings ADD COLUMN estimates TEXT[] DEFAULT [];
