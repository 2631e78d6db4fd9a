"""The classes of things that a run studies. Each is stored once."""

from typing import TYPE_CHECKING

from armchair.memory.records import InputError, PlannedPopulation, Population, Property, RunInfo
from armchair.memory.store import Store

if TYPE_CHECKING:  # a review asks about a run's rows too, and needs no model
    from armchair.tools.synonyms import Synonyms


def home_population(store: Store) -> Population | None:
    """The class that the question is about, once the question has been read."""
    population = store.find(Population, store.fields(RunInfo, "population_id")[0][0] or "")
    return population if population and population.singular else None


def has_names(store: Store) -> bool:
    """A model can be asked nothing about rows that have only ids, and no documents."""
    return bool(store.get(RunInfo, "run").arguments.get("has_names", True))


def text_column(store: Store) -> str:
    """Of the user's table. Empty unless the run's rows are texts."""
    return "".join(column for (column,) in store.fields(Population, "text_column"))


def counts_phrases(store: Store) -> bool:
    return any(phrases for (phrases,) in store.fields(Property, "phrases"))


async def settle_home(
    store: Store, synonyms: "Synonyms", scope: PlannedPopulation | None, has_frame: bool
) -> Population:
    info = store.get(RunInfo, "run")
    given = store.find(Population, info.population_id or "")
    if scope is None and has_frame:  # whatever it lists is the class
        scope = PlannedPopulation(plural="entities", singular="entity", realm="other")
    if scope is None:
        if given and given.supplied:
            return store.update(given, singular="entity")
        raise InputError(
            "Armchair studies classes of things that have names, such as writers, cities or "
            "mammals, by making a table with a row for each. This does not seem to be about "
            'such a class. Try, for example: "What makes some cities grow faster than others?"'
        )
    if given:
        return store.update(given, name=scope.plural, singular=scope.singular, realm=scope.realm)
    population = await population_of(store, synonyms, scope)
    store.update(info, population_id=population.id)
    return population


async def population_of(store: Store, synonyms: "Synonyms", scope: PlannedPopulation) -> Population:
    """The stored population that means the same, or else a new one."""
    known = store.all(Population)
    same = await synonyms.find(scope.plural, [each.name for each in known])
    if same is not None:
        return known[same]
    if store.count(Population) > len(known):  # another worker added one meanwhile
        return await population_of(store, synonyms, scope)
    names = {"name": scope.plural, "singular": scope.singular, "realm": scope.realm}
    store.add(population := Population(id=f"p{len(known) + 1}", **names))
    return population
