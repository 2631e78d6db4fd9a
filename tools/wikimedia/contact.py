"""Who asks. Wikimedia counts requests by this address, so it must be the user's own."""

import re

from armchair.memory.records import InputError

from ..models.endpoints import setting
from ..text.names import tidy

CONTACT = "ARMCHAIR_CONTACT"
_ADDRESS = re.compile(r"(?:([\w.+-]+)@|https?://|\bwww\.)([\w-]+(?:\.[\w-]+)+)")
# The names that are reserved for examples, and what manuals write for "your own".
_NOBODYS_HOST = re.compile(
    r"(?:.*\.)?(?:example(?:\.\w+)?|test|invalid|localhost"
    r"|(?:(?:your|my)[-_]?(?:domain|site|website|company|email)|domain)\.\w+)"
)
_NOBODYS_MAILBOX = re.compile(
    r"you|(?:your|my)(?:[._-]?(?:name|e-?mail|address))?|user(?:name)?|name|someone|nobody"
)


def own_contact() -> str:
    """Empty if none is given. Raises InputError."""
    contact = tidy(setting(CONTACT)).encode("ascii", "ignore").decode()
    addresses = _ADDRESS.findall(contact.lower())
    if contact and not any(_is_somebodys(*address) for address in addresses):
        problem = "a placeholder" if addresses else "no email or web address"
        raise InputError(
            f"{CONTACT} holds {problem}, and all who give the same one share Wikimedia's limit. "
            "Give your own email address or https:// address, or leave it empty."
        )
    return contact


def _is_somebodys(mailbox: str, host: str) -> bool:
    return not (_NOBODYS_HOST.fullmatch(host) or _NOBODYS_MAILBOX.fullmatch(mailbox))
