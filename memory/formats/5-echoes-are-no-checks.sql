-- A value that the model read again from the text of its own estimate is one more estimate. It
-- moves to the start of the cell's history, and a correction that rested on it no longer counts.
CREATE TEMP TABLE echoes AS
    SELECT id FROM cells AS again
    WHERE origin = 'source' AND call_id IS NOT NULL AND address <> '' AND EXISTS (
        FROM cells
        WHERE origin = 'model' AND entity_id = again.entity_id
            AND property_id = again.property_id AND address = again.address);
UPDATE cells SET origin = 'model', state = 'estimated', seq = -seq WHERE id IN (FROM echoes);
UPDATE lookups SET found = false, note = 'only the text that it was read from states it'
    WHERE id IN (FROM echoes);
UPDATE groundings SET checked = 0, p = 1
    WHERE list_has_any(cell_ids::TEXT[], (SELECT list(id) FROM echoes));
DROP TABLE echoes;
