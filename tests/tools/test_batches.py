"""A backend that takes many requests at once, behind the one gateway."""

import asyncio

import pytest

from armchair.evals.scratch import ScratchStore
from armchair.memory.journal import Journal
from armchair.memory.records import LimitReached, Spend
from armchair.tools.models.backend import Backend, Capabilities
from armchair.tools.models.budget import Budget
from armchair.tools.models.dispatch import Accounts
from armchair.tools.models.endpoints import Endpoint
from armchair.tools.models.faults import Fault
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.request import Request
from armchair.tools.progress import Reporter


class Echo(Backend):
    capabilities = Capabilities(batch_size=100, slots=1)

    def __init__(self, flaky=()):
        self.sizes, self.flaky = [], set(flaky)

    async def answer_many(self, requests):
        self.sizes.append(len(requests))
        await asyncio.sleep(0)
        failing, self.flaky = self.flaky, set()
        return [
            Fault("passing", "no") if each.prompt in failing else {"reply": each.prompt}
            for each in requests
        ]


def behind_a_gateway(backend, call_limit=None, concurrency=None):
    held = []
    budget = Budget(Spend(), None, call_limit, None, lambda calls, most: held.append(calls))
    accounts = Accounts(Journal(ScratchStore()), budget, Reporter())
    return Gateway(Endpoint("echo", "echo"), backend, accounts, concurrency), held


def requests(count):
    return [Request(purpose="cell", prompt=str(number)) for number in range(count)]


@pytest.mark.parametrize(("concurrency", "sizes"), [(None, [100, 100, 50]), (60, [60] * 4 + [10])])
async def test_asks_leave_in_full_batches_and_a_kill_could_lose_only_one(concurrency, sizes):
    gateway, held = behind_a_gateway(backend := Echo(), concurrency=concurrency)
    calls = await asyncio.gather(*map(gateway.ask, requests(250) * 2))
    assert [call.reply for call in calls] == [each.prompt for each in requests(250)] * 2
    assert (backend.sizes, max(held), held[-1]) == (sizes, sizes[0], 0)


async def test_only_the_request_that_failed_is_sent_again():
    gateway, _ = behind_a_gateway(backend := Echo(flaky=["7"]))
    assert (await gateway.ask_many(requests(100)))[7].reply == "7"
    assert backend.sizes == [100, 1]


async def test_the_last_batch_is_cut_to_fit_the_cap():
    gateway, _ = behind_a_gateway(backend := Echo(), call_limit=130)
    with pytest.raises(LimitReached):
        await gateway.ask_many(requests(250))
    assert backend.sizes == [100, 30]
