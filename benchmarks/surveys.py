"""Simulated twins against the real respondents of the 1996 American National Election Study.

The data are in the public domain, and come with statsmodels.
"""

from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.datasets import anes96

from armchair.agent.evidence.samples import Sample
from armchair.agent.subjects.surveys.people import Panel
from armchair.agent.workbench import Workbench
from armchair.evals.scratch import ScratchStore
from armchair.memory.records import Design, Entity, Property, Record, Unmeasurable
from armchair.tools.sheets.properties import read_properties
from armchair.tools.sheets.reading import read_sheet
from armchair.tools.stats.accuracy import correlation

_COLUMNS = Path(__file__).parent / "anes96.csv"
_NAMES = {"educ": "education", "PID": "party", "selfLR": "own_leaning", "ClinLR": "clinton_leaning"}
TRAITS = ["age", "education", "income", "party"]
# The middle of each bracket, in dollars a year; and the lower end of the last.
_INCOMES = [1.5, 4, 6, 8, 9.5, 10.5, 11.5, 12.5, 13.5, 14.5, 16, 18.5, 21, 23.5, 27.5, 32.5, 37.5]
_INCOMES += [42.5, 47.5, 55, 67.5, 82.5, 97.5, 105]
_CLEAR = 0.1  # among 944 people, a real correlation this large has a sure sign


class Effect(Record):
    trait: str
    question: str
    real: float
    simulated: float
    interval: tuple[float, float]
    wordings: list[float]
    one_answer: float


class Spread(Record):
    """The answers' sd over the real one, and the share of them that would have to move."""

    question: str
    sd: float
    one_answer_sd: float
    distance: float
    one_answer_distance: float


class SurveyReport(Record):
    people: int
    effects: list[Effect]
    spreads: list[Spread]
    summary: dict[str, tuple[float | None, float | None]]  # for distributions, and for one answer


def respondents() -> pd.DataFrame:
    real = anes96.load_pandas().data.rename(columns=_NAMES | {"TVnews": "tv_news"})
    return real.assign(income=[1000 * _INCOMES[int(code) - 1] for code in real.income])


async def compare(bench: Workbench) -> SurveyReport:
    real, store = respondents(), ScratchStore()
    bench, definitions = bench.on(store), read_properties(_COLUMNS, survey=True)
    store.add(*Panel(None, read_sheet(real), None, TRAITS, definitions, bench.settings).records())
    people, effects, spreads = store.all(Entity), list[Effect](), list[Spread]()
    traits = store.all(Property, question="")
    for question in (prop for prop in store.all(Property) if prop.question):
        cells = await bench.fillers.fill(question, people)
        single = await _one_answer_each(bench, question, people)
        for trait in traits:
            design = Design(id="", exposure_id=trait.id, outcome_id=question.id, direction=1)
            sample = Sample.load(store, design, people)
            given = sample.known(trait.id)
            try:
                result = sample.associate(1, (None, None))
                effect, interval, wordings = result.effect, result.interval, result.wordings
            except Unmeasurable:  # everyone got the same answer, or none
                effect, interval, wordings = 0, (0, 0), []
            effects.append(
                Effect(
                    trait=trait.name,
                    question=question.name,
                    real=stats.spearmanr(real[trait.name], real[question.name]).statistic,
                    simulated=effect,
                    interval=interval,
                    wordings=wordings,
                    one_answer=correlation(
                        [float(given[id]) for id in single], list(single.values()), ranks=True
                    )
                    or 0,
                )
            )
        chances = np.mean([cell.chances for cell in cells.values() if cell.chances], axis=0)
        spreads.append(_spread(question, list(real[question.name]), chances, list(single.values())))
    return SurveyReport(
        people=len(people), effects=effects, spreads=spreads, summary=_summary(effects, spreads)
    )


async def _one_answer_each(
    bench: Workbench, question: Property, people: list[Entity]
) -> dict[str, float]:
    """As an ordinary cell, in one wording and one order."""
    plain = Property.define(
        name=question.name,
        kind="category",
        question=question.question,
        levels=list(question.options),
    )
    cells = await bench.fillers.fill(plain, [person.but(name="A person") for person in people])
    return {id: question.options[cell.label] for id, cell in cells.items() if cell.label}


def _spread(
    question: Property, real: list[float], chances: np.ndarray, single: list[float]
) -> Spread:
    codes = list(question.options.values())
    true, one = (
        np.array([each.count(code) for code in codes]) / max(len(each), 1)
        for each in (real, single)
    )

    def sd(shares: np.ndarray) -> float:
        return float(np.sqrt(shares @ (codes - shares @ codes) ** 2))

    return Spread(
        question=question.name,
        sd=sd(chances) / sd(true),
        one_answer_sd=sd(one) / sd(true),
        distance=np.abs(chances - true).sum() / 2,
        one_answer_distance=np.abs(one - true).sum() / 2,
    )


def _summary(
    effects: list[Effect], spreads: list[Spread]
) -> dict[str, tuple[float | None, float | None]]:
    clear = [each for each in effects if abs(each.real) >= _CLEAR]
    covered = fmean(each.interval[0] <= each.real <= each.interval[1] for each in effects)
    return {
        f"right sign, of {len(clear)} real effects of {_CLEAR} or more": (
            sum(each.simulated * each.real > 0 for each in clear),
            sum(each.one_answer * each.real > 0 for each in clear),
        ),
        f"mean error in r, of {len(effects)} effects": (
            fmean(abs(each.simulated - each.real) for each in effects),
            fmean(abs(each.one_answer - each.real) for each in effects),
        ),
        "share of intervals that hold the real r": (covered, None),
        "sd of the answers, against the real sd": (
            fmean(each.sd for each in spreads),
            fmean(each.one_answer_sd for each in spreads),
        ),
        "share of answers that would have to move": (
            fmean(each.distance for each in spreads),
            fmean(each.one_answer_distance for each in spreads),
        ),
    }
