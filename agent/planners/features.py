"""Plans for a tree: what its entities are, and features that may tell them apart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from armchair.memory.records import PlannedColumn, Population, Property, Unmeasurable
from armchair.tools.models.steps import Objection, Reply, ask_step
from armchair.tools.templates import render
from armchair.tools.text.words import key_words

from ..plan import Scope
from ..prompts import PROMPTS
from ..subjects.definitions import define_column
from ..subjects.properties import Draft, check_draft, write_property
from ..workbench import Workbench
from .briefing import briefing
from .traits import parse_statistic

SHOWN = 6  # entities on each side
_TEMPERATURE = 0.7
_NAMED_IN_PROMPT = 30
_CLOSE, _SURE = 0.3, 0.3  # to the target by embeddings, and then by the model's judgement
_WHAT_IT_IS = re.compile(r"(?i)^(is|was) |\b(belong|count|qualify)\b")
_SAYS_NOTHING = re.compile(r"(?i)[\d\W]+|(very )?(high|low|large|small)|medium|middle|other")
_WITH_UNIT = re.compile(r"(.+\?) \(([^()]+)\)")
# Whoever it asks about, such as "the guest", a yes/no question of a text is asked as written.
_A_CODE = re.compile(
    r"(?i)(?:(?P<of_it>does (?:it|th(?:e|is) text))|(?:is|was|are|were|does|did|do|has|have|can)"
    r"(?: the| this)?) (?P<rest>[^?]+)\?"
)

Sides = list[tuple[str, list[str]]]  # each group's name, and some of its members


class Features(Reply):
    features: list[str]


async def name_the_class(bench: Workbench, names: Sequence[str]) -> Scope | None:
    try:
        return await ask_step(bench.planner, PROMPTS / "class.jinja", Scope, {"names": names})
    except Unmeasurable:
        return None


@dataclass(frozen=True)
class FeaturePlanner:
    bench: Workbench
    population: Population
    target: Property

    def seed(self, turn: int) -> int:
        return self.bench.settings.seed * 1000 + turn

    async def propose(
        self, sides: Sides, known: Sequence[str], turn: int, count: int
    ) -> list[Property]:
        def read(reply: Features) -> list[Property]:
            return [prop for text in reply.features if (prop := _read(text, self.population))]

        def check(reply: Features) -> None:
            if not read(reply):
                raise Objection(
                    "Give yes/no questions about one of them, or quantities with a unit."
                )

        model = self.bench.planner
        variables = {
            "population": self.population,
            "target": self.target,
            "sides": sides,
            "count": count,
            "quantities": turn % 2 and self.target.kind in ("number", "ordinal"),
            "tried": known[-_NAMED_IN_PROMPT:] if model.abilities.varies_ideas else [],
            "notes": briefing(self.bench.store)["notes"],
        }
        try:
            reply = await ask_step(
                model,
                PROMPTS / "features.jinja",
                Features,
                variables,
                check=check,
                temperature=_TEMPERATURE if turn > 1 or known else 0,
                seed=self.seed(turn),
                max_tokens=60 + 25 * count,
            )
        except Unmeasurable:
            return []
        return read(reply)[:count]

    async def read_suggestion(self, text: str) -> Property:
        population = self.population
        return _read(text, population) or await write_property(
            self.bench.planner, self.bench.by_signs, population, text, []
        )

    async def restates(self, prop: Property) -> bool:
        """By asking for the target or one of its classes, or by meaning the same."""
        bench, population, target = self.bench, self.population, self.target
        everywhere = key_words(f"{population.name} {population.singular}")
        gist = _gist(prop.question, population)
        own, named = key_words(gist) - everywhere, key_words(target.label) - everywhere
        classes = {level: key_words(level) - everywhere for level in target.levels}
        if any(own <= words for words in (named, *classes.values())):
            return True
        # "Is it counted as a fish?" asks for a class. "Does it eat fish?" only mentions one.
        mentioned = [
            level
            for level, words in classes.items()
            if words and words <= own and not _SAYS_NOTHING.fullmatch(level)
        ]
        if mentioned and _WHAT_IT_IS.search(prop.question):
            return True
        other = mentioned[0] if mentioned else target.label
        if (
            not (mentioned or named <= own)
            and bench.meaning.similarities(other, [gist])[0] < _CLOSE
        ):
            return False
        quantity = target.kind in ("number", "ordinal")
        question = render(PROMPTS / "restates.jinja", feature=gist, target=other, quantity=quantity)
        chance = await bench.asker.chance(question, f"{gist} / {other}")
        return chance is None or chance > _SURE


def _gist(question: str, population: Population) -> str:
    """Without its opening and its subject."""
    noun = re.escape(population.singular)
    subject = rf"(?i)^(is|was|does|did|has|what is the) |(of )?this ({noun}|\w+)('s)?"
    return " ".join(re.sub(subject, "", question.rstrip("?")).lower().split())


def _read(text: str, population: Population) -> Property | None:
    planned = read_feature(text, population)
    return define_column(planned, population) if planned else None


def read_feature(text: str, population: Population) -> PlannedColumn | None:
    """A yes/no question, any question with its unit, or a quantity as in "weight (kg)"."""
    text, noun = text.strip(), re.escape(population.singular)
    if population.text_column and (code := _A_CODE.fullmatch(text)):
        name, phrase = " ".join(code["rest"].split()[:6]), code["rest"] * bool(code["of_it"])
        return PlannedColumn(name=name[:120], phrase=phrase[:120], kind="binary", question=text)
    if asked := _WITH_UNIT.fullmatch(text if text.endswith(")") else f"{text} (yes/no)"):
        question = asked[1]
        if " this " not in question:
            this = f"this {population.singular}"
            question = re.sub("^Do they", "Does it", re.sub("^Are they", "Is it", question))
            question = re.sub(rf"\b(it|the {noun})\b", lambda _: this, question, count=1)
        name = " ".join(_gist(question, population).split()[:6])
        draft = Draft(name=name, question=question, unit=asked[2])
    elif (quantity := parse_statistic(text)) and quantity.kind == "number":
        question = render(PROMPTS / "quantity.jinja", name=quantity.name, population=population)
        draft = Draft(
            name=quantity.name, question=question, unit=text.rpartition("(")[2].rstrip(")")
        )
    else:
        return None
    try:
        check_draft(draft)
    except Objection:
        return None
    return draft.planned
