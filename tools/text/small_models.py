"""The files of a small model that helps with texts, and that a run can do without."""

from collections.abc import Sequence

from ..progress import Reporter


def fetch(repository: str, names: Sequence[str], megabytes: int, reporter: Reporter) -> list[str]:
    """Empty if they cannot be had: someone whose endpoint is on a closed network must still run."""
    import huggingface_hub as hub

    held = [hub.try_to_load_from_cache(repository, name) for name in names]
    if all(isinstance(path, str) for path in held):
        return list(map(str, held))
    reporter.note(f"First use: downloading {repository} ({megabytes} MB) from huggingface.co.")
    try:
        return [hub.hf_hub_download(repository, name) for name in names]
    except Exception:  # the hub's errors have no common base
        return []
