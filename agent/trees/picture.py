"""A tree as a reader sees it. It is derived from the cells, so a correction shows at once."""

from collections.abc import Iterator
from itertools import pairwise

from armchair.memory.records import Cell, Command, Entity, Node, Property, Record, Trial
from armchair.memory.store import Store
from armchair.tools.text.figures import amount, shown_unit

from ..subjects.populations import counts_phrases
from .shape import LEARNING, ROOT, Shape

_EXAMPLES = 4


class Branch(Record):
    id: str
    answer: str  # to its parent's question
    question: str  # empty for a leaf
    prediction: float | str | None
    summary: str
    examples: list[str]
    trials: list[Trial]
    commands: int  # so that a page can tell if it is out of date
    branches: list["Branch"]


class Rule(Record):
    leaf: str
    conditions: list[str]
    prediction: float | str | None
    text: str


class Prediction(Record):
    entity: str
    prediction: float | str | None
    node: str
    because: str


class Tree(Record):
    target: str
    metric: str
    score: float | None  # on the held-out entities; None until there are some to score
    interval: tuple[float, float] | None
    baseline: float | None  # of the commonest class, or the mean
    held_out: int
    splits: int
    cells: int
    has_context: bool  # whether its entities were shown with more than a name
    summary: str
    basis: str
    root: Branch
    rules: list[Rule]


class Picture:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.shape = shape = Shape(store)
        self._learnt = {id: shape.reaching(node, *LEARNING) for id, node in shape.nodes.items()}

    def tree(self) -> Tree:
        from armchair.tools.stats.splits import skill  # SciPy, which `status` must not wait for

        shape, root = self.shape, self.shape.nodes[ROOT]
        held_out = shape.reaching(root, "held out") if self._learnt[ROOT] else []
        true, own, plain = shape.targets(held_out), None, None
        summary = "It has no score yet."
        if held_out:
            own = skill([self._prediction(shape.end(entity)) for entity in held_out], true)
            plain = skill([self._prediction(root)] * len(true), true)
            guess = "the commonest class" if isinstance(true[0], str) else "the mean"
            summary = (
                f"On {len(true)} held-out entities, {own.metric} is {own.score:z.2f} (95% interval "
                f"{own.interval[0]:.2f} to {own.interval[1]:.2f}), against {plain.score:z.2f} for "
                f"always giving {guess}."
            )
        if stranded := sum(map(self._is_stranded, held_out)):
            summary += f" A correction left {stranded} of them short of a leaf until you resume."
        return Tree(
            target=shape.target.label,
            metric=own.metric if own else "",
            score=own and own.score,
            interval=own and own.interval,
            baseline=plain and plain.score,
            held_out=len(true),
            splits=shape.splits,
            cells=self._store.count(Cell, origin="model"),
            has_context=any(entity.context for entity in held_out),
            summary=summary,
            basis=(
                "The features and the target are all a model's estimates, so the score shows only "
                "that the model agrees with itself."
                if shape.target.question
                else f"The features are {self._features()}, and the target is from your table."
            ),
            root=self._branch(root),
            rules=list(self._rules()),
        )

    def _features(self) -> str:
        return "a model's estimates" + " or counts of words" * counts_phrases(self._store)

    def predict(self, entity: Entity) -> Prediction:
        node = self.shape.end(entity)
        because = self._conditions(node)
        if node.property_id:
            because.append(f"{self._question(node)} unknown")
        return Prediction(
            entity=entity.label,
            prediction=self._prediction(node),
            node=node.id,
            because="; ".join(because),
        )

    def _is_stranded(self, entity: Entity) -> bool:
        column = self.shape.end(entity).property_id
        return column is not None and entity.id not in self.shape.cells(column)

    def _prediction(self, node: Node) -> float | str | None:
        from armchair.tools.stats.splits import shrunk_step, typical

        # Corrections can leave a node with no entities.
        learnt = (self._learnt[each.id] for each in reversed(self.shape.path(node)))
        entities = next(filter(None, learnt), None)
        plain = typical(self.shape.targets(entities)) if entities else None
        if node.parent is None or not isinstance(plain, float):
            return plain
        parent = self.shape.nodes[node.parent]
        sides = {
            child.upper: list(map(float, self.shape.targets(self._learnt[child.id])))
            for child in self.shape.children(parent)
        }
        start = float(self._prediction(parent) or 0)
        return start + shrunk_step(sides[node.upper], sides[not node.upper])

    def _summary(self, node: Node) -> str:
        prediction, values = self._prediction(node), self.shape.targets(self._learnt[node.id])
        if prediction is None:
            return "no prediction yet"
        if isinstance(prediction, str):
            return f"{prediction} ({values.count(prediction)} of {len(values)})"
        predicted = f"{amount(prediction)} {shown_unit(self.shape.target)}".strip()
        return f"{predicted} (from {len(values)} entities)"

    def _branch(self, node: Node) -> Branch:
        return Branch(
            id=node.id,
            answer=self._answer(node),
            question=self._question(node),
            prediction=self._prediction(node),
            summary=self._summary(node),
            examples=[
                e.label for e in sorted(self._learnt[node.id], key=lambda e: e.id)[:_EXAMPLES]
            ],
            trials=node.trials,
            commands=self._store.count(Command, finding_id=node.id),
            branches=[self._branch(child) for child in self.shape.children(node)],
        )

    def _question(self, node: Node) -> str:
        if node.property_id is None:
            return ""
        prop = self._store.get(Property, node.property_id)
        return prop.question or prop.label

    def _answer(self, node: Node) -> str:
        if node.parent is None:
            return ""
        parent = self.shape.nodes[node.parent]
        prop, side = (
            self._store.get(Property, parent.property_id or ""),
            "above" if node.upper else "at most",
        )
        if prop.kind != "binary":
            return f"{side} {amount(parent.threshold, 6)} {shown_unit(prop)}".strip()
        answer, percent = "yes" if node.upper else "no", amount(parent.threshold * 100, 6)
        return answer if parent.threshold == 0.5 else f"{answer} (chance of yes {side} {percent}%)"

    def _conditions(self, node: Node) -> list[str]:
        path = self.shape.path(node)
        return [f"{self._question(a)} {self._answer(b)}" for a, b in pairwise(path)]

    def _rules(self) -> Iterator[Rule]:
        root = self.shape.nodes[ROOT]
        for leaf in (node for node in (root, *self.shape.below(root)) if not node.property_id):
            conditions = self._conditions(leaf)
            premise = " AND ".join(f"[{each}]" for each in conditions) or "anything"
            yield Rule(
                leaf=leaf.id,
                conditions=conditions,
                prediction=self._prediction(leaf),
                text=f"IF {premise} THEN {self.shape.target.label} is {self._summary(leaf)}",
            )
