-- `-m local` once meant llama.cpp, and a study must be finished on the engine that it began on.
UPDATE run SET settings = json_merge_patch(settings, json_object(
    'model', engine,
    'planner_model', if(
        (settings ->> 'planner_model') = (settings ->> 'model'), engine, settings ->> 'planner_model')))
FROM (VALUES
    ('local/SmolLM3-3B-Q8_0', 'local/3b-q8'),
    ('local/SmolLM2-1.7B-Instruct-Q8_0', 'local/1.7b-q8'),
    ('local/SmolLM2-135M-Instruct-Q8_0', 'local/135m-q8')) engines (recorded, engine)
WHERE model = recorded AND command IN ('run', 'test', 'survey', 'tree');
