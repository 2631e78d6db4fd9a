"""`run`, `test` and `survey`, as Python functions."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, cast

from armchair.agent.forecast import announce
from armchair.agent.graph import discover
from armchair.agent.inputs import Inputs, Names, Tables, as_list, group_rows
from armchair.agent.mining.requirements import require_a_study
from armchair.agent.named_design import (
    named_design,
    named_plan,
    question_of,
    share_plan,
    subgroup_column,
    types_plan,
)
from armchair.agent.plan_rules import check_plan
from armchair.agent.settings import Options, Settings
from armchair.agent.subjects.surveys.people import Panel
from armchair.agent.sweeps.proposals import Proposer
from armchair.agent.wiring import Study
from armchair.memory.folder import RunFolder
from armchair.memory.records import (
    POPULATION_ID,
    Finding,
    Hypothesis,
    InputError,
    Plan,
    PlannedColumn,
    Property,
    Recollection,
    Stopped,
    SweepPlan,
    stable_id,
)
from armchair.tools.progress import Reporter
from armchair.tools.sheets.properties import PropertySource, read_properties
from armchair.tools.sheets.reading import TableSource, read_sheet
from armchair.tools.sheets.roster import EntitySource

from .blocking import wait_for
from .inheriting import inheriting_job, is_repeated_by_reading, repeating_job
from .ownership import Job, own_run
from .plans import PlanSource, load_plan, load_sweep
from .previews import DRY_RUN, forecast_study, preview_study
from .report.account import Account
from .report.answering import so_far
from .report.report import Report
from .results import Run
from .sweeping import as_a_question, fit_to_its_rows, sweep_job

Folder = str | Path | None
OnFinding = Callable[[Account], None] | None


_REAL_RESPONDENTS = 300  # for each finding: their answers cost nothing
_DIRECTIONS = {None: 0, "positive": 1, "negative": -1}


def run(
    question: str | None = None,
    *,
    plan: PlanSource | None = None,
    outcome: str | None = None,
    covariates: Names = None,
    entities: EntitySource | None = None,
    data: Tables = None,
    properties: PropertySource | None = None,
    context: Names = None,
    fill: Names = None,
    estimated: Names = None,
    text: str | None = None,
    group: str | None = None,
    run: Folder = None,
    from_run: Folder = None,
    dry_run: bool = False,
    reporter: Reporter | None = None,
    on_finding: OnFinding = None,
    **options: Any,
) -> Run:
    """Test explanations of a question's outcome, and follow them up, until a limit is reached.

    With a `plan`, just its explanations are tested, unless `hypotheses` or `hours` asks for more.
    """
    aims, reporter = SweepPlan() if plan is None else load_sweep(plan), reporter or Reporter()
    if plan is not None and not aims.explanations:
        raise InputError('The plan needs "explanations": a list of what may explain its outcome.')
    if (plan is not None and from_run) or (outcome and aims.outcome):
        raise InputError("A plan is a whole study, so leave out --from and --outcome.")
    aims = aims.but(
        question=as_a_question(question or aims.question),
        outcome=PlannedColumn().but(name=outcome) if outcome else aims.outcome,
        covariates=[*aims.covariates, *as_list(covariates)],
    )
    inputs = Inputs.read(
        entities=entities,
        data=data,
        properties=properties,
        context=context,
        fill=fill,
        estimated=estimated,
        text=text,
    )
    by: Proposer | None = None if plan is None else "given"
    job = sweep_job(
        aims, inputs, Settings.build(options), group=group, by=by, inherits=bool(from_run)
    )
    return _study(job, inputs, None, run, from_run, dry_run, options, reporter, on_finding)


def test(
    hypothesis: str | None = None,
    *,
    plan: PlanSource | None = None,
    entities: EntitySource | None = None,
    data: Tables = None,
    properties: PropertySource | None = None,
    context: Names = None,
    fill: Names = None,
    estimated: Names = None,
    text: str | None = None,
    group: str | None = None,
    exposure: str | None = None,
    outcome: str | None = None,
    direction: Literal["positive", "negative"] | None = None,
    covariates: Names = None,
    subgroup: str | None = None,
    share: float | None = None,
    traits: Names = None,
    run: Folder = None,
    from_run: Folder = None,
    dry_run: bool = False,
    reporter: Reporter | None = None,
    on_finding: OnFinding = None,
    **options: Any,
) -> Run:
    """Take one hypothesis, or one plan, to one graded finding."""
    written = None if plan is None else load_plan(plan)
    reporter = reporter or Reporter()
    if written and (exposure or outcome or traits):
        raise InputError("A plan names its own columns, so leave out --exposure and --outcome.")
    if traits:
        if exposure or outcome or direction or covariates or share is not None:
            raise InputError("--trait looks for types, and only --subgroup goes with it.")
        written = types_plan(as_list(traits), subgroup)
    elif share is not None:
        if exposure or covariates or not outcome or direction not in _DIRECTIONS:
            raise InputError(
                "Give --share with --outcome. Only --subgroup and --direction (positive for "
                "more, negative for fewer) go with them."
            )
        written = share_plan(outcome, share, direction, subgroup)
    elif (
        bool(exposure) != bool(outcome)
        or ((direction or covariates or subgroup) and not exposure)
        or direction not in _DIRECTIONS
    ):
        raise InputError(
            "Give --exposure and --outcome together. --covariate, --subgroup and --direction "
            "(positive or negative) go with them."
        )
    named = written
    if exposure and outcome:
        named = named_plan(exposure, outcome, direction, as_list(covariates), subgroup)
    claim = as_a_question(hypothesis or (named.claim or question_of(named) if named else ""))
    inputs = Inputs.read(
        entities=entities,
        data=data,
        properties=properties,
        context=context,
        fill=fill,
        estimated=estimated,
        text=text,
    )
    if from_run:
        job = Job.starting_from("test", claim, [])
        return _study(job, inputs, named, run, from_run, dry_run, options, reporter, on_finding)
    used = [exposure, outcome, *as_list(covariates), subgroup and subgroup_column(subgroup)]
    if written:
        used, within = [column.name for column in written.columns], written.subgroup
        if within and not within.column.question:
            subgroup = f"{within.column.name}{within.condition}"
    group_rows(inputs.roster, group, [*used[1:2], *used])
    records = inputs.records(Settings.build(options).seed, list(filter(None, used)), subgroup)
    records.append(Hypothesis(id="h1", claim=claim, population_id=POPULATION_ID, plan=written))
    if written:
        check_plan(written, [record for record in records if isinstance(record, Property)])
        if who := written.population:
            records[0] = records[0].but(name=who.plural, singular=who.singular, realm=who.realm)
    elif exposure and outcome:
        sign = _DIRECTIONS[direction]
        records.append(
            named_design(records, exposure, outcome, sign, as_list(covariates), subgroup)
        )
    if text:
        require_a_study(records, outcome, mines=False)
    elif inputs.roster and named and not named.population:  # nothing is left to plan
        records[0] = records[0].but(singular="entity")
    job = Job.starting_from("test", claim, records)
    job.arguments |= {"plan": stable_id(written.model_dump())} if written else {}
    return _study(job, inputs, written, run, from_run, dry_run, options, reporter, on_finding)


test.__test__ = False  # type: ignore[attr-defined]  # or pytest collects it wherever it is imported


def survey(
    question: str,
    *,
    spec: str | Path | None = None,
    data: TableSource | None = None,
    traits: Names = None,
    properties: PropertySource | None = None,
    run: Folder = None,
    dry_run: bool = False,
    reporter: Reporter | None = None,
    on_finding: OnFinding = None,
    **options: Any,
) -> Run:
    """Explore a question about kinds of people, by asking simulated ones."""
    question, reporter = as_a_question(question), reporter or Reporter()
    checks = as_list(cast(Tables, options.pop("check", None)))
    if len(checks) > 1:
        raise InputError("A survey is checked against one table of real respondents.")
    options["check_limit"] = options.get("check_limit") or _REAL_RESPONDENTS
    panel = Panel(
        spec,
        None if data is None else read_sheet(data),
        read_sheet(checks[0]) if checks else None,
        as_list(traits),
        [] if properties is None else read_properties(properties, survey=True),
        Settings.build(options),
    )
    job = Job.starting_from("survey", question, panel.records())
    for note in panel.notes:
        reporter.note(note)
    return discover_in(RunFolder.named(run, question), job, options, reporter, on_finding, dry_run)


def _study(
    job: Job,
    inputs: Inputs,
    plan: Plan | None,
    run: Folder,
    from_run: Folder,
    dry_run: bool,
    options: Options,
    reporter: Reporter,
    on_finding: OnFinding,
) -> Run:
    fit_to_its_rows(job, inputs, Settings.build(options))
    for note in inputs.notes:
        reporter.note(note)
    folder = RunFolder.named(run, job.question)
    if from_run and is_repeated_by_reading(job, from_run, options):
        job = repeating_job(job, from_run, folder, inputs)
        rows = sum(isinstance(record, Recollection) for record in job.records)
        options = {**options, "hypotheses": options.get("hypotheses") or rows}
    elif from_run:
        own = {
            name: value for name, value in job.arguments.items() if name not in ("inputs", "plan")
        }
        job = inheriting_job(job, from_run, folder, inputs, plan, options)
        job.arguments |= own
    return discover_in(folder, job, options, reporter, on_finding, dry_run)


def discover_in(
    folder: RunFolder,
    job: Job,
    options: Options,
    reporter: Reporter,
    on_finding: OnFinding,
    dry_run: bool = False,
) -> Run:
    result = Run(folder)

    async def work() -> None:
        async with own_run(folder, job, options, reporter) as bench:

            def tell(finding: Finding) -> None:
                if on_finding:
                    on_finding(Report(bench.store).account(finding))

            def show_table(seconds_left: float) -> None:
                reporter.table(so_far(Report(bench.store), seconds_left))

            study = Study(bench, tell, show_table)
            if study.agenda.open_ended and study.limit() != 0:
                reporter.note(bench.settings.describe_limits())
            if dry_run:
                result.preview = await preview_study(study, folder.path)
                raise Stopped(DRY_RUN)
            announce(bench, forecast_study(study))
            job.reason = await discover(study, folder.checkpoints)

    wait_for(work())
    return result
