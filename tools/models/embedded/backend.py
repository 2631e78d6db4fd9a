"""The backend that runs a checkpoint on Armchair's own engine."""

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import numpy as np

from armchair.memory.records import EndpointError

from ...progress import Reporter
from ..backend import Backend, Capabilities, Outcome
from ..faults import Fault
from ..request import Request
from .catalog import Checkpoint
from .machine import cores, in_background

if TYPE_CHECKING:
    from .engine import Engine

LINGER_SECONDS = 60  # a script's next call finds the model loaded, and an idle notebook frees it
_loaded: "WeakValueDictionary[Checkpoint, Engine]" = WeakValueDictionary()
_loading = threading.Lock()
_lingering: list[threading.Timer] = []


class Embedded(Backend):
    capabilities = Capabilities(
        slots=256,  # the engine makes its own batches of them
        timeout=3600,  # a slow or busy CPU is not a fault
        probabilities=True,
        hidden_states=True,
        begun_replies=True,
        keeps_prefix=True,
        packs=True,
    )

    def __init__(self, model: Checkpoint, reporter: Reporter) -> None:
        self.abilities = model.abilities
        self._model = model
        self._reporter = reporter
        self._starting = asyncio.Lock()
        self._engine: Engine | None = None

    async def start(self) -> None:
        await self.engine()

    async def close(self) -> None:
        if self._engine is not None:
            _linger(self._engine)
            self._engine = None

    async def answer(self, request: Request) -> Outcome:
        engine = await self.engine()
        try:
            return await asyncio.wrap_future(engine.answer(request)) | {"revision": engine.revision}
        except Fault:
            raise
        except Exception as error:  # ONNX Runtime's errors have no common base
            raise Fault(
                "final", f"It failed ({error}). Check that there is enough memory."
            ) from error

    async def hidden_states(self, requests: Sequence[Request]) -> np.ndarray:
        engine = await self.engine()
        rows, width = [], self.capabilities.slots or 1
        for start in range(0, len(requests), width):
            futures = map(engine.state, requests[start : start + width])
            rows += await asyncio.gather(*map(asyncio.wrap_future, futures))
        return np.array(rows, np.float32)

    async def engine(self) -> "Engine":
        if self._engine is None:
            async with self._starting:
                self._engine = self._engine or await in_background(self._load)
        return self._engine

    def _load(self) -> "Engine":
        from .engine import Engine
        from .network import Network
        from .weights import obtain, revision_of
        from .writing import Vocabulary

        with _loading:
            if (engine := _loaded.get(self._model)) is not None:
                return engine
            _linger(None)
            folder = obtain(self._model, self._reporter)
            try:
                with ThreadPoolExecutor() as pool:
                    vocabulary = pool.submit(Vocabulary, folder, self._model.skips_thinking)
                    engine = Engine(Network(folder, cores()), vocabulary.result())
            except Exception as error:
                raise EndpointError(
                    f"The embedded model in {folder} did not load ({str(error)[:200]}). If it is "
                    "damaged, delete that folder and try again."
                ) from error
            engine.revision = revision_of(folder)
            _loaded[self._model] = engine
        self._reporter.note("The embedded model is loaded.")
        return engine


def _linger(engine: "Engine | None") -> None:
    """A timer's arguments keep the engine alive, in place of any other."""
    while _lingering:
        timer = _lingering.pop()
        timer.cancel()
        timer.args = ()
    if engine is not None:
        _lingering.append(
            timer := threading.Timer(LINGER_SECONDS, lambda _: _linger(None), [engine])
        )
        timer.daemon = True
        timer.start()
