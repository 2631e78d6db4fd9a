"""How the model has done in this run, wherever that could be seen."""

from statistics import median

from armchair.agent.evidence.labels import codes_of
from armchair.agent.subjects.populations import counts_phrases
from armchair.memory.records import Challenge, Finding, Grounding, Population
from armchair.memory.store import Store
from armchair.tools.text.figures import plural

from .codes import codes
from .tally import Tally

_NOTABLY = 0.1
_LATEST = 50  # corrections


def track_record(store: Store, tally: Tally, any_looked_up: bool) -> list[str]:
    if store.count(Population, simulated=True):
        real = "only a checked finding" if tally.grades["checked"] else "nothing here"
        return [f"The people are simulated: {real} is about real ones."]
    if not store.count(Finding):  # rows may be under way, on estimates
        return []
    if not any(labels for (labels,) in store.fields(Finding, "estimates")):
        own = "is from your table" + " or counted in its texts" * counts_phrases(store)
        return [f"Every value that was tested {own}, and no finding shows a cause."]
    return [
        *(_against_labels(store, tally) or _against_sources(store, tally, any_looked_up)),
        *_against_itself(store),
        "No finding shows a cause, or a fact about any one entity.",
    ]


def _against_labels(store: Store, tally: Tally) -> list[str]:
    """Empty unless the model read a column of texts."""
    if not (count := len(codes_of(store))):
        return []
    read = f"A model read the texts for {plural(count, 'question')}"
    if not (labelled := codes(store, only_labelled=True)):
        exact = " Counts of words are exact." * bool(tally.grades["observed"])
        return [f"{read}, and nobody has compared its reading with their own.{exact}"]
    said = f"{read}, and you labelled texts for {len(labelled)}."
    if kappas := sorted(code.kappa[0] for code in labelled if code.kappa):
        span = " to ".join(dict.fromkeys(f"{kappa:z.2f}" for kappa in (kappas[0], kappas[-1])))
        picked = ", partly on texts that you picked" * (not all(c.random for c in labelled))
        said += f" Its kappa against you is {span}{picked}."
    if corrected := tally.corrected.total():
        held = tally.corrected["checked"]
        said += f" Findings corrected by your labels: {corrected}. Borne out: {held}."
    return [said]


def _against_sources(store: Store, tally: Tally, any_looked_up: bool) -> list[str]:
    if not (grades := tally.corrected).total():
        none = "No finding was corrected by its checks" if any_looked_up else "No cell was checked"
        return [
            f"{none} against a source. A model's errors in one column spill into the next, so any "
            "pattern that rests on its estimates may be only in the model."
        ]
    said = [
        f"Findings checked against sources: {grades.total()}. Borne out: {grades['checked']}. "
        f"Explained away: {grades['artefact']}."
    ]
    groundings = {each.hypothesis_id: each for each in store.top(Grounding, "seq", _LATEST)[::-1]}
    ranks = {
        e.column: e.rank_r
        for each in groundings.values()
        for e in each.errors
        if e.rank_r is not None
    }
    if ranks:
        worst = min(ranks, key=ranks.__getitem__)
        is_far_below = ranks[worst] < median(ranks.values()) - _NOTABLY
        spread = f", and only {ranks[worst]:.2f} for {worst}" * is_far_below
        said.append(
            f"The model's estimates follow the checked values with a typical rank r "
            f"of {median(ranks.values()):.2f}{spread}."
        )
    return said


def _against_itself(store: Store) -> list[str]:
    passed = {
        ids[0]: ok
        for ids, ok in store.fields(Challenge, "property_ids", "passed", kind="knowledge")
        if ids  # a share's check of unsure answers asks nothing again
    }
    if not passed:
        return []
    return [
        f"Asked in a second way, the model agreed with itself in {sum(map(bool, passed.values()))} "
        f"of {len(passed)} columns. A finding on any other is only a lead."
    ]
