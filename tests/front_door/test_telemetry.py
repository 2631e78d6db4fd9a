import os
import subprocess
import sys

import pytest

# It stops as the library is about to load, so that even a failure here sends nothing.
WATCH = """
import os, sys

def before_loading(event, arguments):
    if event == "import" and arguments[0] == "{library}":
        print(os.environ["{switch}"], flush=True)
        os._exit(0)

sys.addaudithook(before_loading)
import armchair.{module}
import {library}
"""


@pytest.mark.parametrize(
    ("library", "switch", "module"),
    [
        ("onnxruntime", "ORT_DISABLE_TELEMETRY", "tools.models.embedded.network"),
        ("onnxruntime", "ORT_DISABLE_TELEMETRY", "tools.text.meaning"),
        ("huggingface_hub", "HF_HUB_DISABLE_TELEMETRY", "tools.models.embedded.weights"),
        ("onnxruntime", "ORT_DISABLE_TELEMETRY", "tools.models.cluster"),  # what a worker imports
    ],
)
def test_telemetry_is_off_before_its_library_loads(library, switch, module):
    program = WATCH.format(library=library, switch=switch, module=module)
    said = subprocess.check_output([sys.executable, "-c", program], env=os.environ | {switch: "0"})
    assert said.strip() == b"1"
