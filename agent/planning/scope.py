"""From a question to the class of things that it is about."""

from armchair.memory.records import InputError, Realm, Unmeasurable
from armchair.tools.model.steps import Objection, Reply, ask_step

from ..state import Context
from .steps import PROMPTS


class Scope(Reply):
    plural: str
    singular: str
    realm: Realm


async def read_scope(context: Context) -> None:
    bench, population = context.bench, context.population
    try:
        scope = await ask_step(
            bench.planner, PROMPTS / "scope.jinja", Scope, {"text": context.question}, check=_check
        )
    except Unmeasurable as reason:
        raise InputError(f"{reason} Reword the question, or try --planner-model.") from None
    if scope.plural.casefold() != "none":
        bench.store.update(
            population, name=scope.plural, singular=scope.singular, realm=scope.realm
        )
    elif population.supplied:
        bench.store.update(population, singular="entity")
    else:
        raise InputError(
            "Armchair studies classes of things that have names, such as writers, cities or "
            "mammals, by making a table with a row for each. This does not seem to be about such "
            'a class. Try, for example: "What makes some cities grow faster than others?"'
        )


def _check(scope: Scope) -> None:
    if not all(0 < len(name.split()) <= 6 for name in (scope.plural, scope.singular)):
        raise Objection("Name the class in one to six words.")
