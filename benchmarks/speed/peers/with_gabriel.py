"""Run by the Python of an environment that has openai-gabriel. Prints the cells and the seconds."""

import asyncio
import json
import os
import sys
import time

if __name__ == "__main__":
    url, cells, in_flight = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    os.environ |= {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
    import gabriel
    import pandas as pd

    things = pd.DataFrame({"name": [f"Thing {n}" for n in range(cells)]})
    started = time.perf_counter()
    table = asyncio.run(
        gabriel.extract(
            things,
            "name",
            attributes={"value": "How much of the trait has it?"},
            save_dir="gabriel",
            model="gpt-4o-mini",
            modality="text",
            n_parallels=in_flight,
            ramp_up_seconds=0,
        )
    )
    print("\n" + json.dumps([int(table["value"].count()), time.perf_counter() - started]))
