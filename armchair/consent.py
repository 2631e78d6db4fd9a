"""What a run's folder may make Armchair do. Anyone could have written it.

A stored address, model, price, path or raised cap is used only if this user gave it. Each one that
they give is signed with a secret that stays on their machine, and the run keeps the signature.
"""

import hmac
import json
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from armchair.agent.settings import Options, Settings, flag_of
from armchair.memory.records import InputError, RunInfo
from armchair.tools.models.budget import DEFAULT_CALL_LIMIT, DEFAULT_COST_LIMIT
from armchair.tools.models.endpoints import is_free_and_known
from armchair.tools.progress import Reporter

from .shell import quoted

_SIGNATURES = "signatures"
_WRITTEN = ("run.", "checkpoints.", "owner.json", "in_flight")  # a folder may hold other things
_DEFAULT_CAPS = {"cost_limit": DEFAULT_COST_LIMIT, "call_limit": DEFAULT_CALL_LIMIT}
_OPTIONAL = ("cluster", "check", *_DEFAULT_CAPS)  # a run can go on without these


def sign(folder: Path, given: Mapping[str, Any]) -> None:
    """Where there is nowhere to keep a secret, the user just has to give them again."""
    with suppress(OSError):
        secret = _secret()
        signatures = _read(folder) | {_signature(secret, *each) for each in given.items()}
        draft = folder / f"{_SIGNATURES}.{secrets.token_hex(4)}"
        draft.write_text("\n".join(sorted(signatures)), encoding="ascii")
        draft.replace(folder / _SIGNATURES)


def stored_settings(folder: Path, info: RunInfo, options: Options, reporter: Reporter) -> Settings:
    """The stored settings, under the options. Refuses those that the user has yet to see."""
    settings = Settings.build(options, info.settings)
    unseen = {
        name: value
        for name, value in settings
        if options.get(name) is None
        and _needs_consent(name, settings)
        and not _is_signed(folder, name, value)
    }
    why = f"Nothing shows that you started {folder} on this machine"
    if info.command == "table" and not _is_signed(folder, "arguments", info.arguments):
        # `table` takes no stored setting, so without these it would turn to the default model.
        chosen = {
            name: value
            for name, value in settings
            if value != Settings.model_fields[name].default
            and (name not in _DEFAULT_CAPS or options.get(name) is not None)
        }
        flags = _flags((info.arguments | chosen | unseen | {"run": folder}).items())
        raise InputError(
            f"{why}, so the files that it names are neither read nor written. If you accept them, "
            f"run: armchair table {flags}"
        )
    if unseen.keys() - _OPTIONAL:
        raise InputError(
            f"{why}, so nothing was sent or spent. If you accept what it was set to use, repeat "
            f"this command with: {_flags(unseen.items())}"
        )
    if unseen:
        reporter.note(f"{why}, so this is left out until you give it: {_flags(unseen.items())}")
    return Settings.build({name: value for name, value in settings if name not in unseen})


def refuse_links(folder: Path) -> None:
    """A link in a run would have Armchair write wherever its sender chose."""
    for path in folder.glob("*"):
        if path.name.startswith(_WRITTEN) and path.is_symlink():
            raise InputError(f"{path} is a link, which a run never holds. Remove it.")


def _needs_consent(name: str, settings: Settings) -> bool:
    """Any free text does, so a new setting that names a place is guarded from the start."""
    value, field = getattr(settings, name), Settings.model_fields[name]
    if value == field.default or Settings.choices(name):
        return False
    if name in ("model", "planner_model"):
        return not is_free_and_known(value, settings.base_url)
    if name in _DEFAULT_CAPS:
        return bool(value > _DEFAULT_CAPS[name])
    return not isinstance(value, int | float)


def _flags(settings: Iterable[tuple[str, Any]]) -> str:
    words: list[object] = []
    for name, value in settings:
        value = ",".join(f"{n:g}" for n in value) if isinstance(value, tuple) else value
        for each in value if isinstance(value, list) else [value]:
            if each is not None and each is not False:
                words += [flag_of(name)] if each is True else [flag_of(name), each]
    return quoted(*words)


def _is_signed(folder: Path, name: str, value: Any) -> bool:
    with suppress(OSError):
        return _signature(_secret(), name, value) in _read(folder)
    return False


def _read(folder: Path) -> set[str]:
    path = folder / _SIGNATURES
    return set(path.read_text("ascii", "replace").split()) if path.is_file() else set()


def _signature(secret: bytes, name: str, value: Any) -> str:
    return hmac.digest(secret, json.dumps([name, value], sort_keys=True).encode(), "sha256").hex()


def _secret() -> bytes:
    path = platformdirs.user_data_path("armchair", ensure_exists=True) / "secret"
    with FileLock(path.with_suffix(".lock")):
        path.touch(0o600)
        if not path.read_bytes():
            path.write_bytes(secrets.token_bytes(32))
        return path.read_bytes()
