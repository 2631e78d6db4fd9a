"""The graph that grows a tree: choose a leaf, propose features, estimate them, and split.

It needs no checkpoints. A step is stored whole or not at all, and replays from the journal.
"""

import random
from dataclasses import dataclass
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from armchair.memory.records import (
    POPULATION_ID,
    Command,
    Entity,
    Node,
    Population,
    Property,
    Trial,
    Unmeasurable,
)
from armchair.memory.store import Store
from armchair.tools.tasks import map_limited

from ..commands import taking_commands
from ..planners.features import SHOWN, FeaturePlanner, name_the_class
from ..state import NO_RECURSION_LIMIT
from ..subjects.copies import set_copies_aside
from ..workbench import Workbench
from .choosing import answer_commands, next_leaf, why_it_stopped
from .contest import contest
from .predicting import send_down
from .proposing import propose_features, screen
from .rows import require_variety
from .shape import LEARNING, Shape


class State(TypedDict):
    leaf_id: str | None
    commands: list[str]  # those that this step acts on
    suggestions: dict[str, str]  # the feature that each became
    features: list[str]  # those that are new at this step
    refused: list[Trial]


@dataclass(frozen=True)
class Grower:
    bench: Workbench
    planner: FeaturePlanner
    invents: bool  # or else it has only the columns in hand, as the baselines do

    async def fill(self, props: list[Property], entities: list[Entity]) -> None:
        """A small leaf's columns go together, as one alone would leave the model idle."""
        together = self.bench.asker.gateway.concurrency // max(len(entities), 1)
        width = max(self.bench.steps_at_once, together)
        await self.bench.fillers.prepare(props, entities)
        await map_limited(lambda prop: self.bench.fillers.fill(prop, entities), props, width)


async def prepare(bench: Workbench) -> FeaturePlanner:
    """Estimates the target if it was not given, and finds out what the entities are."""
    await set_copies_aside(bench.store, bench.folder, POPULATION_ID, bench.reporter)
    shape = Shape(bench.store)
    entities = [entity for entity in shape.entities if entity.slice not in ("new", "copy")]
    if shape.target.question:
        require_variety(shape.target, entities, await bench.fillers.fill(shape.target, entities))
    await send_down(
        bench.store, bench.fillers, entities
    )  # a correction can send one where it has no cells yet
    population = bench.store.get(Population, POPULATION_ID)
    if not population.singular:
        training = [entity.label for entity in entities if entity.slice == "training"]
        scope = await name_the_class(bench, random.Random(0).sample(training, SHOWN))
        named = {"name": scope.plural, "realm": scope.realm} if scope else {}
        singular = (scope and scope.singular) or "entity"
        population = bench.store.update(population, singular=singular, **named)
    return FeaturePlanner(bench, population, shape.target)


async def grow(bench: Workbench, *, invents: bool = True) -> str:
    """Returns the reason for stopping."""
    graph = StateGraph(State, context_schema=Grower)
    graph.add_sequence([propose, estimate, split, choose])
    graph.add_edge(START, "choose")
    graph.add_conditional_edges("choose", lambda state: "propose" if state["leaf_id"] else END)

    async with taking_commands(bench):
        await graph.compile().ainvoke(
            State(leaf_id=None, commands=[], suggestions={}, features=[], refused=[]),
            {"recursion_limit": NO_RECURSION_LIMIT},
            context=Grower(bench, await prepare(bench), invents),
        )
    return why_it_stopped(Shape(bench.store), bench.settings.splits)


async def choose(state: State, runtime: Runtime[Grower]) -> dict[str, Any]:
    bench = runtime.context.bench
    await bench.budget.proceed()
    shape = Shape(bench.store)
    answer_commands(bench.store, shape)
    leaf, commands = next_leaf(bench.store, shape, bench.settings.splits)
    return {"leaf_id": leaf and leaf.id, "commands": [command.id for command in commands]}


async def propose(state: State, runtime: Runtime[Grower]) -> dict[str, Any]:
    grower, store = runtime.context, runtime.context.bench.store
    planner, shape = grower.planner, Shape(store)
    leaf = store.get(Node, state["leaf_id"] or "")
    if leaf.cut:
        return {"suggestions": {}, "features": [], "refused": []}
    count = len(shape.reaching(leaf, *LEARNING))
    grower.bench.reporter.note(f"Growing {leaf.id}, with {count} entities.")
    known = {prop.question: prop for prop in store.all(Property)[1:]}
    suggested = dict[str, Property]()
    for command in store.all(Command, id=state["commands"], action="suggest"):
        try:
            prop = await planner.read_suggestion(command.text)
            suggested[command.id] = known.setdefault(prop.question, prop)
        except Unmeasurable as reason:
            store.update(command, state="failed", response=str(reason))
    proposed = list(suggested.values())
    if grower.invents and not (suggested and leaf.rounds):
        # From finished steps only, so that a step which was cut short asks the same again.
        tried = (trial.question for node in store.all(Node) for trial in node.trials)
        earlier = list(dict.fromkeys([*tried, *(prop.question for prop in proposed)]))
        new = await propose_features(planner, shape, leaf, earlier)
        proposed += [known.get(prop.question, prop) for prop in new]
    kept, refused = await screen(planner, proposed)
    store.add(*kept)
    return {
        "suggestions": {id: prop.id for id, prop in suggested.items()},
        "features": [prop.id for prop in kept],
        "refused": refused,
    }


async def estimate(state: State, runtime: Runtime[Grower]) -> None:
    """Held-out entities are paid for just where a feature wins."""
    store = runtime.context.bench.store
    shape = Shape(store)
    if leaf := shape.nodes.get(state["leaf_id"] or ""):
        await runtime.context.fill(_candidates(store), shape.reaching(leaf, *LEARNING))


async def split(state: State, runtime: Runtime[Grower]) -> None:
    grower, store = runtime.context, runtime.context.bench.store
    shape = Shape(store)
    if (leaf := shape.nodes.get(state["leaf_id"] or "")) is None:
        return
    trials, threshold = contest(shape, leaf, _candidates(store))
    winner = next((trial for trial in trials if trial.verdict == "used"), None)
    if winner:  # before it is stored, so that a tree that the cap stops still has its score
        used = store.get(Property, winner.property_id)
        await grower.fill([used], shape.reaching(leaf, "held out"))
    if store.get(Node, leaf.id) != leaf:  # vetoed meanwhile
        return
    latest = {trial.property_id: trial for trial in (*trials, *state["refused"])}
    earlier = [trial for trial in leaf.trials if trial.property_id not in latest]
    acted_on = [*leaf.acted_on, *state["commands"]]
    with store.transaction():
        store.put(
            leaf.but(
                rounds=leaf.rounds + 1,
                acted_on=acted_on,
                suggestions=leaf.suggestions | state["suggestions"],
                trials=[*latest.values(), *earlier],
                property_id=winner and winner.property_id,
                threshold=threshold,
            )
        )
        for upper in (True, False) if winner else ():
            id = f"n{store.count(Node) + 1}"
            store.add(Node(id=id, parent=leaf.id, upper=upper, acted_on=acted_on))
    for trial in latest.values():
        if trial is winner or trial in state["refused"] or trial.property_id in state["features"]:
            grower.bench.reporter.note(f"  {trial.question} {trial.verdict.capitalize()}.")


def _candidates(store: Store) -> list[Property]:
    """Every feature that has been seen at any node, unless a person vetoed it."""
    trials = (trial for node in store.all(Node) for trial in node.trials)
    vetoed = {trial.property_id for trial in trials if trial.verdict == "vetoed"}
    return [prop for prop in store.all(Property)[1:] if prop.id not in vetoed]
