"""New hypotheses. A proposer sees earlier claims, and never a cell.

Asked for a hypothesis outright, a small model offers "are adapted to their environment", or copies
its example. So it lists facts that can be measured, and then chooses two of them.
"""

from typing import Any, Literal

from pydantic import create_model

from armchair.memory.records import Hypothesis, Population, Unmeasurable
from armchair.tools.model.steps import Objection, Reply, ask_step

from ..state import Context
from .facts import Fact, known_facts
from .steps import PROMPTS, stems

_HYPOTHESES_PER_LIST = 6  # then new facts are asked for
_LISTS_BEFORE_GIVING_UP = 4
_TEMPERATURE = 0.3

Pairs = list[set[Fact | None]]  # those tested so far


def phrase_claim(population: Population, phrases: list[str]) -> str:
    """The claim is built from the phrases that get measured, so the two cannot disagree."""
    name = population.name[0].upper() + population.name[1:]
    return f"{name} {'who' if population.realm == 'people' else 'that'} {' '.join(phrases)}"


async def new_idea(context: Context) -> list[str]:
    """The exposure is one of the facts tried least, which keeps a run moving on."""
    facts, pairs = await _facts_and_tested_pairs(context)
    uses = {fact: sum(fact in pair for pair in pairs) for fact in facts}
    open_facts = _open(facts, pairs)
    if not open_facts:
        raise Unmeasurable("Every pair of the facts that the model can name has been tested.")
    fewest = min(uses[fact] for fact in open_facts)
    causes = [fact for fact in open_facts if uses[fact] == fewest]
    outcomes = [f for f in facts if any(_is_new(cause, f, pairs) for cause in causes)]
    try:
        cause, outcome, positive = await _ask(context, causes, outcomes, pairs)
    except Unmeasurable:  # it keeps choosing a tested pair, so offer none
        outcomes = [fact for fact in facts if _is_new(causes[0], fact, pairs)]
        cause, outcome, positive = await _ask(context, causes[:1], outcomes, pairs)
    return [cause.phrase(high=True), outcome.phrase(high=positive)]


async def rival_idea(context: Context, parent: Hypothesis) -> list[str]:
    """Another exposure for the parent's outcome, whose cells are already paid for."""
    facts, pairs = await _facts_and_tested_pairs(context)
    phrase = parent.phrases[1]
    outcome = _closest(phrase, facts) or Fact(phrase, yes_no=True)
    used = _closest(parent.phrases[0], facts)
    causes = [fact for fact in facts if fact != used and _is_new(fact, outcome, pairs)]
    if not causes:
        raise Unmeasurable("Every fact has been tried against its outcome.")
    # The parent's own words are kept, so that they lead to the same column.
    fixed = Fact(phrase, yes_no=True)
    cause, _, positive = await _ask(context, causes, [fixed], pairs)
    return [cause.phrase(high=positive), phrase]


async def _ask(
    context: Context, causes: list[Fact], outcomes: list[Fact], pairs: Pairs
) -> tuple[Fact, Fact, bool]:
    named = {fact.name: fact for fact in (*causes, *outcomes)}
    options = {"outcomes": [f.name for f in outcomes], "causes": [f.name for f in causes]}
    fields: dict[str, Any] = {
        "outcome": Literal[tuple(options["outcomes"])],
        "cause": Literal[tuple(options["causes"])],
        "correlation": Literal["positive", "negative"],
    }
    choice = create_model("Choice", __base__=Reply, **fields)

    def check(reply: Any) -> None:
        if not _is_new(named[reply.cause], named[reply.outcome], pairs):
            raise Objection("Choose two different facts that have not been tested together.")

    reply: Any = await ask_step(
        context.bench.planner,
        PROMPTS / "hypothesis.jinja",
        choice,
        {"population": context.population, "question": context.question, **options},
        check=check,
        temperature=_TEMPERATURE,
        seed=context.bench.settings.seed * 1000 + len(pairs),
    )
    return named[reply.cause], named[reply.outcome], reply.correlation == "positive"


async def _facts_and_tested_pairs(context: Context) -> tuple[list[Fact], Pairs]:
    earlier = context.bench.store.all(Hypothesis)
    unmeasurable = [p for h in earlier for p in h.phrases if f'"{p}"' in (h.failure or "")]
    turn = len(earlier) // _HYPOTHESES_PER_LIST
    for further in range(_LISTS_BEFORE_GIVING_UP):
        facts = await known_facts(context, turn + further)
        pairs = [{_closest(phrase, facts) for phrase in h.phrases} for h in earlier]
        dead_ends = {_closest(phrase, facts) for phrase in unmeasurable}
        facts = [fact for fact in facts if fact not in dead_ends]
        if _open(facts, pairs):
            break
    return facts, pairs


def _open(facts: list[Fact], pairs: Pairs) -> list[Fact]:
    return [fact for fact in facts if any(_is_new(fact, other, pairs) for other in facts)]


def _closest(phrase: str, facts: list[Fact]) -> Fact | None:
    """The fact that a phrase was built from, or for the user's own words the nearest one."""
    for fact in facts:
        if phrase in (fact.phrase(high=True), fact.phrase(high=False)):
            return fact
    related = [fact for fact in facts if stems(fact.name) & stems(phrase)]
    return max(related, key=lambda fact: len(stems(fact.name) & stems(phrase)), default=None)


def _is_new(first: Fact, second: Fact, pairs: Pairs) -> bool:
    return stems(first.name) != stems(second.name) and {first, second} not in pairs
