"""From `-m` and `--base-url` to an address, a key and a price."""

import os
import re
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from dotenv import dotenv_values

from armchair.memory.records import InputError

from .embedded import catalog

Price = tuple[float, float]  # dollars per million tokens, in and out

WORKSPACE_HEADER, WORKSPACE = "anthropic-workspace-id", "ANTHROPIC_WORKSPACE_ID"
CUSTOM_KEY = "ARMCHAIR_API_KEY"
LOCAL_KEY = "ARMCHAIR_LOCAL_API_KEY"  # for a server on this machine that asks for one
# For a provider that takes an effort as a number of tokens.
THINKING_TOKENS = {"minimal": 1024, "low": 2048, "medium": 4096, "high": 8192}


@dataclass(frozen=True)
class Provider:
    url: str  # or for Azure, the path under the user's own address
    key_variable: str | None = None  # None: it runs on the user's own machine, for nothing
    url_variable: str | None = None
    lacks: tuple[str, ...] = ()  # parameters that it rejects or ignores
    priced_as: str = ""  # its name in genai-prices, if that differs


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL", ("max_tokens",)
    ),
    "azure": Provider(
        "/openai/v1", "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT", ("max_tokens",)
    ),
    "anthropic": Provider(
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        lacks=("logprobs", "seed", "response_format"),
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        lacks=("logprobs", "seed"),
        priced_as="google",
    ),
    "openrouter": Provider("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "groq": Provider("https://api.groq.com/openai/v1", "GROQ_API_KEY", lacks=("logprobs",)),
    "ollama": Provider("http://127.0.0.1:11434/v1"),
    "vllm": Provider("http://127.0.0.1:8000/v1"),
    "llamacpp": Provider("http://127.0.0.1:8080/v1"),
}


@dataclass(frozen=True)
class Endpoint:
    name: str  # as recorded in the run
    model: str  # as sent
    url: str = ""
    key: str = field(default="", repr=False)
    key_variable: str = CUSTOM_KEY
    provider: str = ""
    price: Price | None = None
    lacks: tuple[str, ...] = ()
    local: catalog.LocalModel | None = None
    call_price: float = 0.0  # dollars, for a service that charges by the call
    effort: str | None = None  # of reasoning, if the user chose one
    workspace: str = ""  # which an Anthropic key for a whole organisation must name

    def reasoning(self, effort: str | None) -> "Endpoint":
        """The effort changes the answers, so it is part of the name that they are kept under."""
        if effort is None or self.local is not None:
            return self
        return replace(self, name=f"{self.name} (reasoning: {effort})", effort=effort)

    @property
    def free(self) -> bool:
        return self.price == (0, 0)


def resolve(model: str, base_url: str | None = None, price: Price | None = None) -> Endpoint:
    prefix, _, name = model.partition("/")
    if prefix == "local":
        if base_url:
            raise InputError("--base-url needs the name of a model at that address: add -m NAME.")
        local = catalog.find(name)
        return Endpoint(f"local/{catalog.identity(local)}", "local", price=(0, 0), local=local)
    if base_url:
        # Never a provider's key: `openai/gpt-oss-20b` is also a model's name at other companies.
        return Endpoint(model, model, checked_url(base_url), setting(CUSTOM_KEY), price=price)
    if prefix not in PROVIDERS or not name:
        raise InputError(
            f"Unknown model {model!r}. Use -m local, -m PROVIDER/NAME with one of "
            f"{', '.join(PROVIDERS)}, or -m NAME --base-url URL."
        )
    provider = PROVIDERS[prefix]
    key = setting(provider.key_variable or LOCAL_KEY)
    if provider.key_variable and not key:
        raise InputError(
            f"{model} needs a key. Set {provider.key_variable} in the environment or in .env, or "
            "use -m local, which needs none."
        )
    return Endpoint(
        model,
        name,
        checked_url(_address(provider)),
        key,
        provider.key_variable or LOCAL_KEY,
        prefix,
        price
        or (_listed_price(provider.priced_as or prefix, name) if provider.key_variable else (0, 0)),
        provider.lacks,
        workspace=_workspace() if prefix == "anthropic" else "",
    )


def is_free_and_known(model: str, base_url: str | None) -> bool:
    """Whether the name alone can spend nothing, and reach no place that its author chose."""
    prefix, _, name = model.partition("/")
    if prefix == "local":
        return name.lower() in ("", *catalog.CHECKPOINTS)
    return bool(base_url) or (prefix in PROVIDERS and not PROVIDERS[prefix].key_variable)


def _workspace() -> str:
    workspace = setting(WORKSPACE)
    if not re.fullmatch(r"[\w-]*", workspace, re.ASCII):
        raise InputError(f"{WORKSPACE} must be only the workspace's id, which begins with wrkspc_.")
    return workspace


def _address(provider: Provider) -> str:
    own = setting(provider.url_variable).rstrip("/")
    if not provider.url.startswith("/"):
        return own or provider.url
    if not own:
        raise InputError(f"Set {provider.url_variable}, as in https://NAME.openai.azure.com.")
    return own.removesuffix(provider.url) + provider.url


def setting(variable: str | None) -> str:
    if variable is None:
        return ""
    return (os.environ.get(variable) or dotenv_values(".env").get(variable) or "").strip()


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError("The endpoint's address must look like http://127.0.0.1:8000/v1.")
    if parts.username or parts.password or parts.query:
        raise InputError(
            f"The endpoint's address is stored with the run, so it cannot hold a password or a "
            f"query. Put the key in {CUSTOM_KEY}."
        )
    return url.rstrip("/")


def _listed_price(provider: str, model: str) -> Price | None:
    from genai_prices import Usage, calc_price

    try:
        listed = calc_price(
            Usage(input_tokens=1000, output_tokens=1000), model, provider_id=provider
        )
    except LookupError:
        return None
    price = float(listed.input_price) * 1000, float(listed.output_price) * 1000
    return price if any(price) else None  # an entry with no figures does not mean free
