"""A GGUF model from huggingface.co, which may be in parts, gated or already here."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub import constants, errors

from armchair.memory.records import EndpointError, InputError

from ...progress import Reporter
from .catalog import HubFile
from .space import GB, require_disk, require_memory

_PART = re.compile(r"(.+)-\d{5}-of-(\d{5})(\.gguf)", re.IGNORECASE)


def parts_of(name: str) -> list[str]:
    if not (part := _PART.fullmatch(name)):
        return [name]
    stem, count, suffix = part.groups()
    return [f"{stem}-{number:05}-of-{count}{suffix}" for number in range(1, int(count) + 1)]


def download_gguf(model: HubFile, reporter: Reporter) -> Path:
    """A model that is here already needs no network."""
    repository = model.repository
    held = _held(repository)
    names = parts_of(model.filename) if model.filename else _only_model(held)
    if names and held.keys() >= set(names):
        return held[names[0]]
    with hub_errors(repository):
        files = hub.model_info(repository, files_metadata=True).siblings or []
        sizes = {file.rfilename: (file.size or 0) / GB for file in files}
        names = names if model.filename else _only_model(sizes)
        if not names or not sizes.keys() >= set(names):
            raise InputError(
                f"Name one GGUF file, as in -m local/{repository}/FILE.gguf. That repository has "
                f"{', '.join(_models(sizes)) or 'none'}."
            )
        size = sum(sizes[name] for name in names)
        require_memory(size)
        require_disk({Path(constants.HF_HUB_CACHE): sum(sizes[n] for n in names if n not in held)})
        reporter.note(f"First use: downloading {names[0]} ({size:.1f} GB) from huggingface.co.")
        paths = [Path(hub.hf_hub_download(repository, name)) for name in names]
    return paths[0]


def _held(repository: str) -> dict[str, Path]:
    folder = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "snapshots")
    return {
        path.relative_to(snapshot).as_posix(): path
        for snapshot in sorted(folder.glob("*"), key=lambda each: each.stat().st_mtime)
        for path in snapshot.rglob("*")
        if path.is_file()
    }


def _models(names: Iterable[str]) -> list[str]:
    """Each by its first part. An `mmproj` file only adds sight to a model."""
    models = (n for n in names if n.lower().endswith(".gguf") and "mmproj" not in n.lower())
    return sorted({parts_of(name)[0] for name in models})


def _only_model(names: Iterable[str]) -> list[str]:
    models = _models(names)
    return parts_of(models[0]) if len(models) == 1 else []


@contextmanager
def hub_errors(repository: str) -> Iterator[None]:
    try:
        yield
    except (InputError, EndpointError):
        raise
    except errors.GatedRepoError as error:
        raise EndpointError(
            f"{repository} is gated. Accept its terms at https://huggingface.co/{repository}, and "
            "set HF_TOKEN to a token of that account."
        ) from error
    except errors.RepositoryNotFoundError as error:
        raise EndpointError(
            f"huggingface.co shows no {repository}. Check the name. A private one needs HF_TOKEN."
        ) from error
    except Exception as error:  # the hub raises HTTP, transport and file errors with no common base
        raise EndpointError(
            f"Cannot download {repository} from huggingface.co ({type(error).__name__}). Check the "
            "name and your connection, then try again: finished files are kept."
        ) from error
