"""Run by the Python of an environment that has docetl. Prints the cells and the seconds."""

import json
import os
import sys
import time
from importlib.util import find_spec
from pathlib import Path

if __name__ == "__main__":
    url, cells, in_flight = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    os.environ |= {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
    os.environ |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "DOCETL_HOME_DIR": str(Path.cwd())}
    # It counts tokens with a vocabulary that it would download, and that litellm ships.
    (litellm,) = find_spec("litellm").submodule_search_locations  # type: ignore[union-attr, misc]
    os.environ["TIKTOKEN_CACHE_DIR"] = str(Path(litellm, "litellm_core_utils", "tokenizers"))
    from docetl.runner import DSLRunner

    Path("things.json").write_text(json.dumps([{"name": f"Thing {n}"} for n in range(cells)]))
    operation = {
        "name": "estimate",
        "type": "map",
        "prompt": "How much of the trait has {{ input.name }}?",
        "output": {"schema": {"value": "number"}, "mode": "structured_output"},
    }
    pipeline = {
        "default_model": "openai/gpt-4o-mini",
        "datasets": {"things": {"type": "file", "path": "things.json"}},
        "operations": [operation],
        "pipeline": {
            "steps": [{"name": "step", "input": "things", "operations": ["estimate"]}],
            "output": {"type": "file", "path": "docetl.json"},
        },
    }
    started = time.perf_counter()
    DSLRunner(pipeline, max_threads=in_flight).load_run_save()
    seconds = time.perf_counter() - started
    print("\n" + json.dumps([len(json.loads(Path("docetl.json").read_text())), seconds]))
