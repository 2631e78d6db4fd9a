"""The exact cells behind each statistic, so that an export can compute it again."""

from armchair.agent.evidence.grading import Dossier
from armchair.agent.evidence.sizes import MOST_COMPARED, borrows
from armchair.agent.evidence.tested import Tested
from armchair.memory.records import CheckPlan, Entity, FindingKind, Record, Trait
from armchair.memory.store import Store


class Analysis(Record):
    finding: str
    stage: str
    kind: FindingKind
    kinds: list[str]  # of its columns: those that it is about, then the covariates
    sides: int  # how many it is about
    added: list[int] = []  # the places of covariates that it must hold without, too
    levels: tuple[str | None, str | None]
    curved: bool
    direction: int
    rows: list[list[str]]  # the ids of each entity's cells
    clusters: list[str] = []  # of the rows, if any belong together
    searched: bool  # an exploration that tried each level, which its p allows for
    either_way: bool  # and both directions
    effect: float
    p: float
    wordings: list[tuple[list[float], float]] = []  # simulated people's means, and their variance
    checked: list[tuple[int, float, list[str]]] = []  # a row, its chance, and its checked cells
    borrows: bool = False
    looks: int = 1
    threshold: float = 0.5  # of a share
    any_level: bool = False  # its exploration chose the level
    worth: int | None = None  # the independent rows of a share, if its cells were taught
    types: list[list[tuple[int, Trait]]] = []  # each trait, with the place of its column
    refits: dict[str, list[float | str]] = {}  # by taught cell: its value without each fold
    folds: list[int] = []  # of the rows, if any was taught
    sharpened: dict[str, float | str] = {}  # by cell: its estimate in the correction


def analyses(store: Store, finding_id: str) -> list[Analysis]:
    dossier = Dossier.load(store, finding_id)
    design, found = dossier.design, list[Analysis]()
    if design is None:
        return found

    def rows(sample: Tested, ids: list[str]) -> list[list[str]]:
        columns = [sample.cells[prop] for prop in design.measured_ids]
        return [[column[id].id for column in columns] for id in ids]

    for test in {test.part: test for test in dossier.tests}.values():
        sample, result = Tested.as_tested(store, design, test.cell_ids), test.result
        ids = [id for (id,) in store.fields(Entity, "id", id=sample.complete())]
        cells = (sample.cells[prop][id] for prop in design.measured_ids for id in ids)
        refits = {cell.id: cell.refits for cell in cells if cell.refits}
        searched = test.part == "exploration" and not (test.revision and dossier.registration)
        outcomes = sample.cells[design.outcome_id].values()
        taught = not searched and any(cell.refits for cell in outcomes)
        found.append(
            Analysis(
                finding=finding_id,
                stage=test.part,
                kind=design.kind,
                sides=len(design.side_ids),
                added=[design.measured_ids.index(id) for id in design.added_ids],
                threshold=design.threshold,
                any_level=design.level is None,
                worth=sum(cell.origin != "model" for cell in outcomes) if taught else None,
                types=[
                    [(design.side_ids.index(trait.property_id), trait) for trait in each.traits]
                    for each in result.types
                ],
                kinds=[sample.props[id].kind for id in design.measured_ids],
                levels=result.levels,
                curved=design.curved,
                direction=result.direction,
                rows=rows(sample, ids),
                clusters=sample.clusters_of(ids),
                refits=refits,
                folds=_folds(ids) if refits else [],
                searched=searched,
                looks=result.tries,
                either_way=design.direction == 0,
                effect=result.effect,
                p=result.p,
                wordings=_wordings(sample) if result.wordings else [],
            )
        )
    if grounding := dossier.grounding:
        plan, first = store.get(CheckPlan, finding_id), dossier.deciding[0]
        truth = Tested.as_tested(store, design, grounding.cell_ids)
        frame = plan.frame[:MOST_COMPARED]
        found.append(
            found[-1].but(
                stage="checked",
                wordings=[],
                refits={},
                sharpened=grounding.sharpened,
                rows=rows(Tested.as_tested(store, design, first.cell_ids), frame),
                clusters=truth.clusters_of(frame),
                effect=grounding.effect,
                p=grounding.p,
                checked=[
                    (frame.index(id), c, rows(truth, [id])[0])
                    for id, c in grounding.chances.items()
                ],
                borrows=borrows(grounding.checked, grounding.look),
                looks=len(plan.looks) * dossier.deciding[0].result.tries,
            )
        )
    return found


def _folds(ids: list[str]) -> list[int]:
    from armchair.tools.stats.teaching import folds_of  # and SciPy, which most exports do without

    return list(folds_of(ids).tolist())


def _wordings(tested: Tested) -> list[tuple[list[float], float]]:
    from armchair.agent.evidence.samples import Sample

    return [(list(each.means), each.variance) for each in Sample(**vars(tested)).wordings()]
