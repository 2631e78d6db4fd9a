"""Which entities a hypothesis is tested on."""

from armchair.memory.records import (
    Design,
    Entity,
    InputError,
    Part,
    Population,
    Property,
    Registration,
    Sampling,
    Unmeasurable,
)
from armchair.memory.store import Store
from armchair.tools.entities.drawing import Drawing, Group
from armchair.tools.stats.association import FEWEST_ROWS

from .state import POPULATION_ID, Context

# A user's table can have 100,000 rows; a test needs far fewer paid for.
_MOST_ESTIMATED: dict[Part, int] = {"exploration": 200, "confirmation": 300}
_RARE = 0.25
_GROUP_SHARE = 0.3  # a rare group's size, as a share of the population's sample


def columns(store: Store, design: Design) -> tuple[Property, Property]:
    return store.get(Property, design.exposure_id), store.get(Property, design.outcome_id)


def has_group(store: Store, prop: Property) -> bool:
    return store.find(Sampling, Sampling.id_for(prop.population_id, prop.id)) is not None


def members(store: Store, part: Part, props: tuple[Property, ...]) -> list[Entity]:
    """The population's sample, with the group that was drawn for the first property to have one.

    Never two groups: pooling them would make two unrelated rare traits exclude each other.
    """
    group_id = next((prop.id for prop in props if has_group(store, prop)), None)
    entities = [e for e in store.all(Entity, part=part) if e.group_id in (None, group_id)]
    if any(prop.question for prop in props) and len(entities) > _MOST_ESTIMATED[part]:
        # Ids are hashes, so this is a random sample, and the same one for every hypothesis.
        return sorted(entities, key=lambda entity: entity.id)[: _MOST_ESTIMATED[part]]
    return entities


def entities_to_test(store: Store, design: Design, part: Part) -> list[Entity]:
    if part == "confirmation":
        return store.all(Entity, id=store.get(Registration, design.id).entity_ids)
    return members(store, part, columns(store, design))


async def draw_population(context: Context) -> None:
    store, population = context.bench.store, context.population
    if not population.supplied:
        await _draw(context, population, context.bench.settings.sample_size, None)
    explorers = len(members(store, "exploration", ()))
    if explorers < FEWEST_ROWS:
        # No other hypothesis about them could be tested either, so an open-ended run ends here.
        raise (InputError if context.open_ended else Unmeasurable)(
            f"There are only {len(store.all(Entity))} {population.name} to test on, and a test "
            f"needs {FEWEST_ROWS * 5 // 2}. Give a longer list with --entities or --data."
        )


async def draw_group_if_rare(context: Context, prop: Property, description: str) -> None:
    """Judged on exploration entities only. The group is drawn from the population's own slices."""
    bench, population = context.bench, context.population
    if prop.kind != "binary" or population.supplied:
        return
    cells = await bench.estimator.fill(prop, members(bench.store, "exploration", ()))
    if sum(cell.value == 1 for cell in cells.values()) < _RARE * len(cells):
        plan = bench.store.get(Sampling, Sampling.id_for(POPULATION_ID, None))
        size = round(bench.settings.sample_size * _GROUP_SHARE)
        await _draw(context, population, size, Group(prop, description, plan.slices))


async def _draw(context: Context, population: Population, size: int, group: Group | None) -> None:
    bench = context.bench
    async with context.locks["drawing"]:
        if bench.store.find(
            Sampling, Sampling.id_for(population.id, group.prop.id if group else None)
        ):
            return
        drawing = Drawing(
            population,
            bench.planner,
            bench.estimator,
            bench.reporter,
            bench.settings.seed,
            group,
            bench.store.all(Entity),
        )
        sampling, entities = await drawing.draw(size)
        bench.store.add(sampling, *entities)
        bench.reporter.note(
            f"Drew {len(entities)} {sampling.description} from {len(sampling.slices)} slices; "
            f"{len(sampling.rejected)} more names failed vetting."
        )
