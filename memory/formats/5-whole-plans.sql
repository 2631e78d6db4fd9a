-- A hypothesis that is still to be tested gets the plan that its phrases or variables stood for.
UPDATE hypotheses SET plan = json_object(
    'exposure', json_object('phrase', left(coalesce(phrases[1], ''), 120), 'variable_id', variable_ids[1]),
    'outcome', json_object('phrase', left(coalesce(phrases[2], ''), 120), 'variable_id', variable_ids[2]),
    'direction', CASE sign WHEN 1 THEN 'positive' WHEN -1 THEN 'negative' ELSE 'either' END)
WHERE plan IS NULL AND state <> 'done'
    AND CASE WHEN id IN (SELECT id FROM designs) THEN len(phrases) ELSE len(variable_ids) END = 2;
ALTER TABLE hypotheses DROP COLUMN phrases;
ALTER TABLE hypotheses DROP COLUMN sign;
-- Pairs are no longer mined: a sweep tests them.
UPDATE openings SET state = 'closed' WHERE state = 'open' AND move = 'mined' AND plan IS NULL;
ALTER TABLE openings DROP COLUMN sign;
ALTER TABLE openings DROP COLUMN subgroup;
ALTER TABLE openings DROP COLUMN curved;
