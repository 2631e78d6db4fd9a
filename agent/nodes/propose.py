"""Take the next queued hypothesis, or think of a new one."""

from armchair.memory.records import Hypothesis, Unmeasurable

from ..planning.claims import is_a_claim, prior_belief
from ..planning.ideas import new_idea, phrase_claim
from ..planning.scope import read_scope
from ..samples import draw_population
from ..state import Context, State


async def propose(state: State, context: Context) -> State:
    bench = context.bench
    async with context.locks["proposing"]:
        if context.open_ended and context.population.supplied:
            await draw_population(context)  # refuses too short a table before any call
        if not context.population.singular:
            await read_scope(context)
        hypothesis = _waiting(context) or await _invent(context)
        if hypothesis is None:
            return {"hypothesis_id": None, "part": None}
        context.held.add(hypothesis.id)
    prior = hypothesis.prior
    if hypothesis.state == "queued" and context.open_ended:
        prior = await prior_belief(bench, hypothesis.claim)
    bench.store.update(hypothesis, state="active", prior=prior)
    follows = f" (follows {hypothesis.parent}: {hypothesis.relation})" if hypothesis.parent else ""
    bench.reporter.note(f"Testing {hypothesis.id}: {hypothesis.claim}{follows}")
    return {"hypothesis_id": hypothesis.id, "part": None}


def _waiting(context: Context) -> Hypothesis | None:
    """The oldest that no worker holds, which includes any that a killed run left active."""
    unfinished = context.bench.store.all(Hypothesis, state=["active", "queued"])
    return next((h for h in unfinished if h.id not in context.held), None)


async def _invent(context: Context) -> Hypothesis | None:
    if not context.has_room() or context.out_of_ideas:
        return None
    if not context.bench.store.all(Hypothesis) and is_a_claim(context.question):
        return context.enqueue(context.question, [])
    try:
        phrases = await new_idea(context)
    except Unmeasurable as reason:
        context.bench.reporter.note(str(reason))
        context.out_of_ideas = True
        return None
    return context.enqueue(phrase_claim(context.population, phrases), phrases)
