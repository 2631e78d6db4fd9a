ALTER TABLE findings RENAME summary TO reason;
ALTER TABLE findings DROP COLUMN basis;
ALTER TABLE findings DROP COLUMN notes;
ALTER TABLE findings DROP COLUMN why;
