"""Get a model's weights into the user's cache, once."""

import os
import shutil
from pathlib import Path

import huggingface_hub as hub
import platformdirs
from filelock import FileLock
from huggingface_hub.constants import HF_HUB_CACHE

from armchair.memory.records import EndpointError, InputError

from ...progress import Reporter
from .catalog import Checkpoint, HubFile, LocalModel
from .downloads import download_gguf, hub_errors, parts_of
from .space import GB, require_disk, require_memory


def cache_folder() -> Path:
    return Path(os.environ.get("ARMCHAIR_CACHE") or platformdirs.user_cache_path("armchair"))


def obtain(model: LocalModel, reporter: Reporter) -> Path:
    if isinstance(model, Checkpoint):
        require_memory(model.converted_gb, model.working_gb)
        return _converted(model, reporter)
    path = download_gguf(model, reporter) if isinstance(model, HubFile) else model
    parts = [path.with_name(name) for name in parts_of(path.name)]
    if missing := [part.name for part in parts if not part.is_file()]:
        raise InputError(f"This model comes in parts. Put {', '.join(missing)} in {path.parent}.")
    require_memory(sum(part.stat().st_size for part in parts) / GB)
    return parts[0]  # llama.cpp finds the others


def revision_of(path: Path) -> str:
    """The hub's commit that these weights came from, if that is known."""
    if (noted := _revision_note(path)).is_file():
        return noted.read_text(encoding="utf-8")
    return next((each.name for each in path.parents if each.parent.name == "snapshots"), "")


def _revision_note(path: Path) -> Path:
    return path.with_name(f"{path.name}.revision")


def _converted(model: Checkpoint, reporter: Reporter) -> Path:
    target = cache_folder() / (f"{model.name}.gguf" if model.is_gguf else model.name)
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f"{model.name}.lock")):
        if target.exists():
            return target
        from . import convert, layout

        # The name is taken only by a whole model, so an interrupted conversion is never loaded.
        partial = target.with_name(f"{model.name}.partial")
        _remove(partial)
        downloads = Path(HF_HUB_CACHE)
        held = downloads / f"models--{model.repository.replace('/', '--')}" / "blobs"
        to_fetch = model.download_gb - sum(f.stat().st_size for f in held.glob("*")) / GB
        require_disk({target.parent: model.converted_gb, downloads: max(to_fetch, 0)})
        reporter.note(
            f"First use: downloading {model.repository} ({model.download_gb} GB) from "
            f"huggingface.co to {downloads}, and converting it once into {target.parent} "
            f"({model.converted_gb} GB)."
        )
        with hub_errors(model.repository):
            source = hub.snapshot_download(
                model.repository,
                allow_patterns=["*.safetensors", "*config.json", "tokenizer.json", "special_*"],
                ignore_patterns=["*/*"],
            )
        try:
            if model.is_gguf:
                convert.convert(Path(source), partial, model.quant, reporter)
            else:
                layout.convert(Path(source), partial, reporter)
            _revision_note(target).write_text(Path(source).name, encoding="utf-8")
            partial.replace(target)
        except OSError as error:
            raise EndpointError(
                f"Cannot write the model to {target.parent}: {error}. Free some space, or set "
                "ARMCHAIR_CACHE to another folder."
            ) from error
        finally:
            _remove(partial)
    return target


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
