import shutil
import subprocess
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDERS = ["armchair", "agent", "evals", "memory", "tools"]


def test_the_wheel_holds_every_source_file_under_one_name(tmp_path):
    expected = set()
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
        files = (path.as_posix() for path in Path(folder).rglob("*") if path.is_file())
        expected |= {name if folder == "armchair" else f"armchair/{name}" for name in files}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, name)
    subprocess.run(["uv", "build", "--wheel", "--quiet"], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
