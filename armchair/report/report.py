"""Puts each finding's account together, with a few queries however many findings there are."""

from collections.abc import Sequence
from functools import cached_property

from armchair.agent.evidence.grading import Dossier, adjusted_p_values
from armchair.agent.faults import as_unmeasurable
from armchair.memory.excerpt import Excerpt
from armchair.memory.records import (
    Command,
    Design,
    Finding,
    Hypothesis,
    Property,
    Sampling,
    Score,
    Unmeasurable,
)
from armchair.memory.store import Store

from . import evidence, summary
from .account import Account, FullAccount
from .examples import examples
from .notes import notes_on
from .rank import why
from .rows import rows_of, rows_told
from .tally import Tally
from .track_record import track_record


class Report:
    """Of the store as it now stands. Make another after any write."""

    def __init__(self, store: Store) -> None:
        self.store = store if isinstance(store, Excerpt) else Excerpt(store)
        self._brief = self.store.in_brief()

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(self.store)

    @cached_property
    def track_record(self) -> list[str]:
        return track_record(self._brief, self.tally, any_looked_up=bool(self._looked_up))

    def ranked(self) -> list[Account]:
        return self.accounts(sorted(self.store.all(Finding), key=lambda finding: -finding.score))

    def accounts(self, findings: Sequence[Finding]) -> list[Account]:
        store, ids = self._brief, [finding.id for finding in findings]
        store.expect(ids)
        store.expect(id for design in store.all(Design, id=ids) for id in design.column_ids)
        store.expect(each.population_id for each in store.all(Hypothesis, id=ids))
        return list(map(self._account, findings))

    def account(self, finding: Finding) -> Account:
        return self.accounts([finding])[0]

    def examples(self, finding: Finding) -> str:
        return examples(self.store, finding, Dossier.load(self.store, finding.id))

    def in_full(self, finding: Finding) -> FullAccount:
        store, account = self.store, self.account(finding)
        dossier = Dossier.load(store, finding.id)
        design, rows = dossier.design, rows_of(store, dossier)
        props = store.each(Property, design.column_ids) if design else []
        q, checked_q, _ = self._adjusted.get(finding.id, (None, None, None))
        groups = [None, *(design.side_ids if design else [])]
        samplings = store.all(Sampling, population_id=dossier.hypothesis.population_id)
        samplings = [each for each in samplings if each.group_id in groups]
        return FullAccount(
            **vars(account),
            examples=examples(store, finding, dossier),
            scope=evidence.scope(finding, design, props) if design else "",
            reasoning=evidence.reasoning(dossier.hypothesis.plan),
            steps=evidence.steps(finding, dossier, q, checked_q),
            definitions=evidence.definitions(finding, design, props, rows) if design else [],
            drawn=list(map(evidence.how_drawn, samplings)),
            rows_told=rows_told(finding, dossier, rows),
            track_record=self.track_record,
            q=q if any(test.part == "confirmation" for test in dossier.tests) else None,
            checked_q=checked_q if dossier.grounding else None,
            design=design,
            registration=dossier.registration,
            tests=dossier.tests,
            challenges=evidence.told(dossier.challenges),
            groundings=dossier.groundings,
            samplings=samplings,
            rows=rows,
            plan=dossier.hypothesis.plan,
            columns=props,
            follow_ups=[child for (child,) in store.fields(Finding, "id", parent=finding.id)],
            commands=store.all(Command, finding_id=finding.id),
        )

    @cached_property
    def _adjusted(self) -> dict[str, tuple[float, ...]]:
        stored = self.store.fields(Finding, "id", "p", "checked_p", "firm_p")
        return adjusted_p_values(self.store, {row[0]: row[1:] for row in stored})

    @cached_property
    def _looked_up(self) -> set[str]:
        """The columns that have any checked cell."""
        return {
            id for (id,) in self.store.rows("SELECT DISTINCT property_id FROM lookups WHERE found")
        }

    def _account(self, finding: Finding) -> Account:
        """One finding that cannot be worded must not hide the rest."""
        reason = finding.reason
        if finding.grade != "unmeasurable":
            try:
                with as_unmeasurable():
                    return self._tested(finding)
            except Unmeasurable as fault:
                reason = str(fault)
        told = {"answer": summary.UNMEASURED, "summary": reason, "why": summary.UNMEASURED}
        return Account(**vars(finding) | told)

    def _tested(self, finding: Finding) -> Account:
        store = self._brief
        dossier = Dossier.load(store, finding.id)
        assert dossier.design is not None
        props = store.each(Property, dossier.design.column_ids)
        checked = dossier.grounding.checked if dossier.grounding else 0
        looked_up = not self._looked_up.isdisjoint(dossier.design.measured_ids)
        told = {
            "answer": summary.answer(finding, dossier),
            "summary": summary.summary(store, finding, dossier, props),
            "basis": summary.basis(finding, props, checked, looked_up),
            "extent": summary.extent(finding, checked, looked_up),
            "notes": notes_on(store, finding, dossier, props),
            "why": why(store, finding, dossier, store.find(Score, finding.id)),
            "checked": checked,
        }
        return Account(**vars(finding) | told)
