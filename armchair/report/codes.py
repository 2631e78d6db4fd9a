"""How far a codebook can be trusted: the model's reading of each code against a person's labels."""

from collections import Counter
from typing import Any

from armchair.agent.evidence.labels import Labelling, codes_of
from armchair.agent.evidence.sizes import borrows
from armchair.memory.records import Cell, Coding, Property, Record
from armchair.memory.store import Store
from armchair.tools.text.figures import every_digit, plural

from .terms import Span

COLUMNS = ["code", "question", "texts", "read", "inferred", "probe_auc", "share", "labels"]
COLUMNS += ["labels_yes", "random", "skipped", "changed", "agreed", "kappa", "kappa_low"]
COLUMNS += ["kappa_high", "precision", "recall", "prevalence", "prevalence_low", "prevalence_high"]
DISAGREEMENTS = ["code", "entity", "label", "model", "state"]
HEADERS = ["Code", "Share", "Labels", "Kappa", "Precision", "Recall", "Corrected share"]


class Disagreement(Record):
    entity_id: str
    entity: str
    label: str
    model: str
    state: str  # of the model's cell: `inferred` if a probe settled it


class Code(Record):
    """It holds no text."""

    prop: Property
    texts: int  # that a sample is drawn from: in a study, those that it is tested on
    share: float | None  # of those, by the model's reading
    read: int  # of all its cells, by the model itself
    inferred: int
    probe_auc: float | None  # for answers of the model's that the probe was not taught
    labels: int = 0  # that the figures rest on
    labels_yes: int | None = None
    random: bool = False  # they are a random sample
    drawn_by_the_user: bool = False
    skipped: int = 0  # of that sample
    changed: int = 0  # since they were first given
    agreed: int = 0
    kappa: Span | None = None
    precision: float | None = None
    recall: float | None = None
    prevalence: Span | None = None  # the share, corrected for the reader's errors
    disagreements: list[Disagreement] = []

    @property
    def line(self) -> list[str]:
        """Under `HEADERS`."""
        kappa = "{:z.2f} ({:z.2f} to {:z.2f})".format(*self.kappa) if self.kappa else ""
        return [
            self.prop.label,
            "" if self.share is None else f"{self.share:.0%}",
            f"{self.labels:,} {'random' if self.random else 'picked'}" if self.labels else "none",
            kappa,
            *("" if each is None else f"{each:.2f}" for each in (self.precision, self.recall)),
            "{:.0%} ({:.0%} to {:.0%})".format(*self.prevalence) if self.prevalence else "",
        ]

    @property
    def record(self) -> list[Any]:
        """Under `COLUMNS`."""
        return [
            *(self.prop.name, self.prop.question, self.texts, self.read, self.inferred),
            *(self.probe_auc, self.share, self.labels, self.labels_yes, self.random),
            *(self.skipped, self.changed, self.agreed, *(self.kappa or [None] * 3)),
            *(self.precision, self.recall, *(self.prevalence or [None] * 3)),
        ]

    @property
    def disagreeing(self) -> list[list[Any]]:
        """Under `DISAGREEMENTS`."""
        return [[self.prop.name, d.entity, d.label, d.model, d.state] for d in self.disagreements]

    @property
    def how_read(self) -> str:
        if not self.inferred:
            return f"The model read {plural(self.read, 'text')}."
        auc = (
            f", with an AUC of {self.probe_auc:.2f} for the model's answers"
            if self.probe_auc
            else ""
        )
        return f"The model read {self.read:,} texts, and a probe settled {self.inferred:,}{auc}."


def codes(store: Store, *, only_labelled: bool = False) -> list[Code]:
    props = codes_of(store)
    if only_labelled and props:
        checked = {id for (id,) in store.fields(Cell, "property_id", state="checked")}
        props = [prop for prop in props if prop.id in checked]
    found = [code_of(store, Labelling.load(store, prop)) for prop in props]
    return [code for code in found if code.labels or not only_labelled]


def code_of(store: Store, labelling: Labelling) -> Code:
    prop, said, order = labelling.prop, labelling.said, labelling.order
    inferred = sum(each.state == "inferred" for each in said.values())
    probes = store.fields(Coding, "agreement", property_id=prop.id)
    yes = sum(said[id].answer == 1 for id in order)
    code = Code(
        prop=prop,
        texts=len(order),
        share=yes / len(order) if order and prop.kind == "binary" else None,
        read=len(said) - inferred,
        inferred=inferred,
        probe_auc=probes[-1][0] if probes else None,
    )
    return _against_labels(code, labelling) if said.keys() & labelling.labels else code


def note_on(found: list[Code]) -> str:
    """What stands under their table."""
    said = ["Share: of the texts, as the model reads them."]
    if labelled := [code for code in found if code.labels]:
        said.append(
            "Kappa is its agreement with your labels beyond chance, where 1 is perfect. Precision: "
            "the share of its yeses that you confirm. Recall: the share of your yeses that it "
            "finds. No label taught it anything. 95% intervals."
        )
    if not all(code.random for code in labelled):
        said.append(
            "Labels that were picked speak only for their own texts, so they correct no share and "
            "check no finding. If you drew those in your table at random, give --random-labels."
        )
    return " ".join(said)


def _against_labels(code: Code, labelling: Labelling) -> Code:
    # These bring SciPy, which a report without labels need not wait for.
    from armchair.tools.stats.accuracy import is_right
    from armchair.tools.stats.agreement import kappa, precision_and_recall
    from armchair.tools.stats.debias import FEWEST_CHECKED

    prop, said, labels, sample = code.prop, labelling.said, labelling.labels, labelling.sample
    compared = [id for id in labels if id in said]
    is_random = len(sample) >= min(FEWEST_CHECKED, len(compared))
    ids = sample if is_random else compared
    read, true = [said[id].answer for id in ids], [labels[id].answer for id in ids]
    versions = {(c.entity_id, c.answer) for c in labelling.history if c.answer is not None}
    times = Counter(id for id, _ in versions)
    wrong = [id for id in compared if not is_right(prop, said[id].answer, labels[id].answer)]
    code = code.but(
        labels=len(ids),
        random=is_random,
        drawn_by_the_user=labelling.drawn_by_the_user,
        skipped=(labelling.reach - len(sample)) * is_random,
        changed=sum(times[id] > 1 for id in ids),
        agreed=len(set(ids) - set(wrong)),
        kappa=None if prop.kind == "number" else kappa(read, true),
        disagreements=[
            Disagreement(
                entity_id=id,
                entity=labelling.names[id],
                label=_word(prop, labels[id].answer),
                model=_word(prop, said[id].answer),
                state=said[id].state,
            )
            for id in wrong
        ],
    )
    if prop.kind != "binary":
        return code
    precision, recall = precision_and_recall(read, true)
    prevalence = _prevalence(labelling) if len(sample) >= FEWEST_CHECKED else None
    return code.but(
        labels_yes=true.count(1), precision=precision, recall=recall, prevalence=prevalence
    )


def _prevalence(labelling: Labelling) -> Span:
    import numpy as np

    from armchair.tools.stats.shares import debias_share

    order, labels = labelling.order, labelling.labels
    said = map(labelling.said.__getitem__, order)
    chances = np.array([each.answer if each.chance is None else each.chance for each in said])
    rows = [row for row in range(labelling.reach) if order[row] in labels]
    true = np.array([labels[order[row]].value for row in rows])
    made = debias_share(chances, true, rows, 0.5, 1, borrow=borrows(len(rows), labelling.reach))
    return made.effect, *made.interval


def _word(prop: Property, answer: float | str | None) -> str:
    if prop.kind == "binary":
        return "yes" if answer else "no"
    return answer if isinstance(answer, str) else every_digit(answer or 0)
