"""Write many replies at once. A new request joins the next pass, and leaves when it is done."""

import threading
from collections import deque
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from cachetools import LRUCache

from ..backend import Outcome
from ..request import Request
from .network import Network, Stretch
from .prefixes import Node, Prefixes
from .writing import Vocabulary, Writer

_ROWS_IN_A_PASS = 256  # the kernels gain little from more, and every reply would wait longer
_STATES_KEPT = 8192


@dataclass(eq=False)
class _Job:
    writer: Writer
    only_state: bool
    result: Future = field(default_factory=Future)
    path: list[Node] = field(default_factory=list)  # the tokens that have been read


class Engine:
    def __init__(self, network: Network, vocabulary: Vocabulary) -> None:
        self._network = network
        self._vocabulary = vocabulary
        self._prefixes = Prefixes(network.slots)
        self._states: LRUCache[int, np.ndarray] = LRUCache(_STATES_KEPT)
        self._arrivals: deque[_Job] = deque()
        self._lock = threading.Lock()
        self._working = False
        self.revision = ""  # of its weights
        self.rows = 0  # tokens computed so far

    def answer(self, request: Request) -> "Future[Outcome]":
        """Cancelling the future drops the request."""
        job = _Job(Writer(request, self._vocabulary), only_state=False)
        room = self._network.slots - request.max_tokens
        if job.writer.asked > room:
            said = f"This request has {job.writer.asked:,} tokens, and the model reads {room:,}."
            job.result.set_result({"reply": said, "refused": True})
            return job.result
        return self._submit(job)

    def state(self, request: Request) -> "Future[np.ndarray]":
        """Of the last token before the answer itself. It is free soon after `answer`."""
        job = _Job(Writer(request, self._vocabulary), only_state=True)
        job.writer.skip_to_the_number()
        if len(job.writer.tokens) > self._network.slots:
            job.result.set_result(np.full(self._network.shape.width, np.nan, np.float16))
            return job.result
        return self._submit(job)

    def _submit(self, job: _Job) -> Future:
        with self._lock:
            self._arrivals.append(job)
            if not self._working:
                self._working = True
                threading.Thread(target=self._work, name="armchair-engine").start()
        return job.result

    def _work(self) -> None:
        jobs: list[_Job] = []
        while True:
            with self._lock:
                jobs += self._arrivals
                self._arrivals.clear()
                if not jobs:
                    self._working = False
                    return
            try:
                if jobs := [job for job in jobs if not self._settled(job)]:
                    self._pass(jobs)
            except Exception as error:  # slots were given out and not filled, so all are forgotten
                self._prefixes = Prefixes(self._network.slots)
                for job in jobs:
                    with suppress(InvalidStateError):
                        job.result.set_exception(error)
                jobs = []

    def _settled(self, job: _Job) -> bool:
        with suppress(InvalidStateError):  # it was cancelled
            if job.only_state:
                if (state := self._states.get(hash(tuple(job.writer.tokens)))) is not None:
                    job.result.set_result(state)
            elif job.writer.done:
                job.result.set_result(job.writer.outcome())
        if job.result.done() or not threading.main_thread().is_alive():
            self._prefixes.release(job.path)
            return True
        return False

    def _pass(self, jobs: list[_Job]) -> None:
        stretches: list[Stretch] = []
        rows: dict[Node, int] = {}
        ready: list[tuple[_Job, int]] = []
        for place, job in enumerate(jobs):
            tokens, path = job.writer.tokens, job.path
            self._prefixes.follow(path, tokens)
            start = len(path)
            if start == len(tokens) and path[-1] not in rows:
                start -= 1  # its key and value are held, but not its output
            while len(path) < min(len(tokens), start + _ROWS_IN_A_PASS - len(rows)):
                if not self._grow(job, jobs[place + 1 :]):
                    break
            if start < len(path):
                stretches.append(Stretch(tokens[start : len(path)], [node.slot for node in path]))
                for node in path[start:]:
                    rows[node] = len(rows)
            if len(path) < len(tokens):
                break
            ready.append((job, rows[path[-1]]))
            if len(rows) >= _ROWS_IN_A_PASS:
                break
        self.rows += len(rows)
        finals, states = self._network.forward(stretches, [row for _, row in ready])
        writing = []
        for place, (job, _) in enumerate(ready):
            if job.writer.is_blank:
                self._states[hash(tuple(job.writer.tokens))] = states[place].astype(np.float16)
            if not job.only_state:
                writing.append(place)
        writers = [ready[place][0].writer for place in writing]
        candidates = [writer.candidates() for writer in writers]
        logits = self._network.scores(finals[writing], candidates)
        for writer, its_candidates, its_logits in zip(writers, candidates, logits, strict=True):
            writer.choose(its_candidates, its_logits)

    def _grow(self, job: _Job, younger: list[_Job]) -> bool:
        """When all slots are in use the youngest give theirs up, so the oldest always finishes."""
        while not self._prefixes.grow(job.path, job.writer.tokens[len(job.path)]):
            if not younger:
                return False
            self._prefixes.release(younger.pop().path)
        return True
