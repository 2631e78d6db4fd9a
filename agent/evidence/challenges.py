"""Further looks at a confirmed pair, on the entities that confirmed it."""

from typing import Literal

from armchair.memory.records import (
    Association,
    Challenge,
    ChallengeKind,
    Design,
    Entity,
    Subgroup,
    Unmeasurable,
    stable_id,
)
from armchair.memory.store import Store
from armchair.tools.stats.association import Frame
from armchair.tools.stats.discovery import FALSE_DISCOVERY_RATE
from armchair.tools.stats.missing import gaps_by_side
from armchair.tools.text.figures import statistic

from .impression import with_impression
from .kinds import retest
from .samples import Sample, entities_to_test
from .sizes import WEAKER
from .testing import latest_test

_LEFT = 0.5  # an effect is gone if less than this share is left, and chance could give that
_EXCEPTIONS = 3
_SURE = 0.7  # a probability below this is little more than a guess


class Challenger:
    def __init__(self, store: Store, hypothesis_id: str) -> None:
        confirmation = latest_test(store, hypothesis_id, "confirmation")
        assert confirmation is not None
        self._store = store
        self._original = confirmation.result
        self.design = store.get(Design, hypothesis_id)
        self.entities = entities_to_test(store, self.design, "confirmation")

    def allow_for(
        self, kind: Literal["placebo", "control", "mechanism"], property_id: str
    ) -> Challenge:
        if self.design.kind == "share":
            raise Unmeasurable("Nothing can be allowed for in a share. Test it within a subgroup.")
        design = self.design.but(covariate_ids=[*self.design.covariate_ids, property_id])
        sample = Sample.load(self._store, design, self.entities)
        what = "a made-up property" if kind == "placebo" else sample.props[property_id].label
        how = f"after allowing for {what}"
        challenge = self._retest(kind, sample, [property_id], how)
        if kind == "mechanism" and challenge.passed is False:  # which explains it, but not away
            return challenge.but(passed=None, text=f"{challenge.text} It may run through that.")
        return challenge

    def impression(self, property_ids: list[str]) -> Challenge:
        """As these other columns show it."""
        plain = Sample.load(self._store, self.design, self.entities)
        sample = with_impression(self._store, plain, property_ids, self.entities)
        how = "after allowing for the model's general impression"
        return self._retest("impression", sample, [], how).but(property_ids=property_ids)

    def remeasure(self, outcome_id: str) -> Challenge:
        sample = Sample.load(self._store, self.design.but(outcome_id=outcome_id), self.entities)
        how = f"when measured by {sample.props[outcome_id].label}"
        return self._retest("sharper", sample, [self.design.exposure_id, outcome_id], how)

    def compare(self, group: Subgroup) -> Challenge | None:
        """Only if the two sides' intervals show that they differ."""
        whole = Sample.load(self._store, self.design.but(subgroup=group), self.entities)
        others = [id for id in whole.known(group.property_id) if id not in set(whole.entity_ids)]
        rest = Sample(self.design, whole.props, others, whole.cells, whole.clusters)
        try:
            inside, outside = map(self._associate, (whole, rest))
        except Unmeasurable:
            return None
        reach = sum((r.interval[1] - r.interval[0]) ** 2 / 4 for r in (inside, outside)) ** 0.5
        if (inside.effect - outside.effect) * inside.direction < reach:
            return None
        text = (
            f"Stronger among those {group.description} (r = {inside.effect:.2f}) than among the "
            f"rest (r = {outside.effect:.2f})."
        )
        return self.record("subgroup", None, text, [group.property_id], whole, inside).but(
            subgroup=group
        )

    def missing(self) -> Challenge:
        sample = Sample.load(self._store, self.design, self.entities)
        if not self.design.is_correlation:
            return self._left_out(sample)
        frame, result = sample.frame(), self._original
        x, y = sample.known(self.design.exposure_id), sample.known(self.design.outcome_id)
        swapped = result.but(levels=result.levels[::-1])
        sides = [(Frame(frame.x, frame.y), x, y, result), (Frame(frame.y, frame.x), y, x, swapped)]
        lines, passed = [], True
        for pair, present, absent, seen in sides:
            lone = [present[id] for id in sample.entity_ids if id in present and id not in absent]
            if lone:
                gaps = gaps_by_side(pair, lone, seen)
                upper = "yes" if pair.x.two_valued else "high"
                lines.append(
                    f"{pair.y.name} is missing for {gaps.missing[0]} of {gaps.sizes[0]} where "
                    f"{pair.x.name} is {seen.levels[0] or upper}, and {gaps.missing[1]} of "
                    f"{gaps.sizes[1]} elsewhere"
                )
                passed = passed and not gaps.could_explain
        # The retest is of the plain pair, which says nothing of a curve or an adjusted effect.
        plain = not (self.design.curved or self.design.ways[0].covariate_ids)
        lead = (
            "Missing cells"
            if passed
            else f"Missing cells are lopsided{' enough to explain it' * plain}"
        )
        text = f"{lead}: {'; '.join(lines)}." if lines else "No cell is missing on one side only."
        return self.record("missing", passed if plain or passed else None, text)

    def guesses(self) -> Challenge:
        """A model's leaning towards yes or no moves a share directly, where it is unsure."""
        sample, result = Sample.load(self._store, self.design, self.entities), self._original
        chances = sample.frame().y.numbers(result.levels[1])
        sure = int(((chances - 0.5) * result.direction > _SURE - 0.5).sum())
        passed = self._enough(sure, len(chances))
        text = f"The model is unsure: only {sure} of {len(chances)} answers clearly bear it out."
        return self.record("knowledge", passed, "" if passed else text)

    def exceptions(self) -> list[Entity]:
        """Those that go most against the pattern. From exploration, so a proposer may see them."""
        if not self.design.is_correlation:
            return []
        entities = entities_to_test(self._store, self.design, "exploration")
        sample = Sample.load(self._store, self.design, entities)
        ids = sample.complete()
        x, y, _ = sample.frame(ids).residuals(self._original.levels)
        against = self._original.direction * x * y
        worst = [ids[row] for row in against.argsort()[:_EXCEPTIONS] if against[row] < 0]
        return self._store.each(Entity, worst)

    def again(self, earlier: Challenge) -> Challenge | None:
        """The same look at the cells as they now stand."""
        if earlier.kind in ("placebo", "control", "mechanism"):
            return self.allow_for(earlier.kind, earlier.property_ids[0])
        if earlier.kind == "impression":
            return self.impression(earlier.property_ids)
        if earlier.kind == "sharper":
            return self.remeasure(earlier.property_ids[1])
        if earlier.subgroup:
            return self.compare(earlier.subgroup) or self.record(
                "subgroup", None, "", earlier.property_ids
            )
        return self.missing() if earlier.kind == "missing" else None

    def record(
        self,
        kind: ChallengeKind,
        passed: bool | None,
        text: str,
        property_ids: list[str] | None = None,
        sample: Sample | None = None,
        result: Association | None = None,
    ) -> Challenge:
        revision = self._store.count(Challenge, hypothesis_id=self.design.id)
        return Challenge(
            id=stable_id(self.design.id, kind, property_ids, revision),
            hypothesis_id=self.design.id,
            kind=kind,
            passed=passed,
            text=text,
            property_ids=property_ids or [],
            cell_ids=[c.id for id in property_ids or [] for c in sample.cells[id].values()]
            if sample
            else [],
            result=result,
        )

    def _left_out(self, sample: Sample) -> Challenge:
        """A share fails if it would be on the other side with every missing cell against it."""
        result, total = self._original, len(sample.entity_ids)
        text = f"{total - result.n} of {total} lack a value"
        if self.design.kind == "types":
            return self.record("missing", True if total == result.n else None, f"{text}.")
        favour = result.effect if result.direction > 0 else 1 - result.effect
        passed = total == result.n or self._enough(round(favour * result.n), total)
        return self.record("missing", passed, f"{text}{', enough to explain it' * (not passed)}.")

    def _enough(self, in_favour: int, total: int) -> bool:
        threshold = self.design.threshold
        return in_favour > total * (threshold if self._original.direction > 0 else 1 - threshold)

    def _retest(self, kind: ChallengeKind, sample: Sample, ids: list[str], how: str) -> Challenge:
        try:
            sample.require_answers()
            result = self._associate(sample)
        except Unmeasurable as reason:
            return self.record(kind, None, f"Could not be tested {how}. {reason}", ids)
        left = result.effect * result.direction
        gone = result.p >= FALSE_DISCOVERY_RATE and left < _LEFT * abs(self._original.effect)
        verdict = (
            "Gone"
            if gone
            else "Weaker"
            if left < WEAKER * abs(self._original.effect)
            else "Still there"
        )
        if max(end * result.direction for end in result.interval) < 0:
            verdict = "Reversed"
        return self.record(
            kind,
            not gone,
            f"{verdict} {how} ({statistic(result, self.design.kind)}).",
            ids,
            sample,
            result,
        )

    def _associate(self, sample: Sample) -> Association:
        return retest(sample, self._original)
