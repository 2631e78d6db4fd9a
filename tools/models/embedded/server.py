"""llama.cpp's server, inside this process and on loopback."""

import secrets
from pathlib import Path

import xllamacpp

from armchair.memory.records import EndpointError

from ...progress import Reporter
from .catalog import Checkpoint, LocalModel
from .machine import cores, in_background
from .weights import obtain, revision_of

_CONTEXT_TOKENS = 6144  # shared by all slots
_SAVED_PREFIXES_MIB = 512  # prompts that recur between hypotheses are not read again


class EmbeddedServer:
    def __init__(self, model: LocalModel, slots: int, reporter: Reporter) -> None:
        path = obtain(model, reporter)
        self.revision = revision_of(path)
        self.key = secrets.token_urlsafe()
        params = xllamacpp.CommonParams()
        params.model.path = str(path)
        params.hostnames = ["127.0.0.1"]
        params.port = 0
        params.api_keys = [self.key]
        params.ui = False
        params.verbosity = -1
        params.warmup = False
        params.n_ctx = _CONTEXT_TOKENS
        params.n_parallel = slots
        params.kv_unified = True
        params.cache_ram_mib = _SAVED_PREFIXES_MIB
        params.cache_idle_slots = False  # an idle slot still holds the prefix of its column
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = cores()
        params.enable_reasoning = 0
        if isinstance(model, Checkpoint):
            template = (Path(__file__).parent / "chat.jinja").read_text(encoding="utf-8")
            thought = r"<think>\n\n</think>\n" if model.skips_thinking else ""
            params.chat_template = template.replace("THOUGHT", thought)
        try:
            self._server = xllamacpp.Server(params)
        except RuntimeError as error:
            raise EndpointError(
                f"The embedded model in {path} did not load. If the file is damaged, delete it "
                "and try again."
            ) from error
        self.url = f"{self._server.listening_address}/v1"

    def stop(self) -> None:
        del self._server  # the binding stops the server in its destructor


async def start_in_background(model: LocalModel, slots: int, reporter: Reporter) -> EmbeddedServer:
    server = await in_background(lambda: EmbeddedServer(model, slots, reporter))
    reporter.note("The embedded model is loaded.")
    return server
