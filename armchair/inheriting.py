"""--from: a study that starts from an earlier run's tables and findings."""

from pathlib import Path

from armchair.agent.inputs import Inputs
from armchair.agent.plan_rules import check_plan, find_column
from armchair.agent.settings import Options, Settings
from armchair.agent.workbench import Models
from armchair.memory.folder import RunFolder
from armchair.memory.inheritance import check_inheritable
from armchair.memory.records import Hypothesis, InputError, Plan, Record, stable_id

from .access import ask
from .ownership import Job
from .review import runs
from .review.holdings import holdings
from .review.recalling import recalled, rests_on_memory


def is_repeated_by_reading(job: Job, source: str | Path, options: Options) -> bool:
    """The same question, with --read, from a sweep that the model answered from memory."""
    if job.command != "run" or not options.get("read"):
        return False
    earlier = RunFolder.existing(source)
    return ask(earlier, runs.info).question == job.question and ask(earlier, rests_on_memory)


def repeating_job(job: Job, source: str | Path, folder: RunFolder, inputs: Inputs) -> Job:
    """Its entities and rows are the earlier run's. Its cells, tests and budget are its own."""
    if inputs.roster or inputs.properties or job.arguments.keys() - {"inputs"}:
        raise InputError(
            "With the same question, --from and --read repeat the earlier run's entities, outcome "
            "and explanations, so give no others."
        )
    earlier = RunFolder.existing(source)
    check_inheritable(earlier, folder)
    before = ask(earlier, runs.info).arguments
    arguments = {name: before[name] for name in ("outcome", "covariates") if name in before}
    records = [record for _, some in ask(earlier, recalled) for record in some]
    return Job("run", job.question, arguments | {"from": str(earlier.path.resolve())}, records)


def inheriting_job(
    job: Job,
    source: str | Path,
    folder: RunFolder,
    inputs: Inputs,
    plan: Plan | None,
    options: Options,
) -> Job:
    """New properties join the earlier columns, and a plan may name either."""
    if inputs.roster:
        raise InputError("--from takes its entities from the earlier run, so give no others.")
    earlier = RunFolder.existing(source)
    if (made_by := ask(earlier, runs.info)).command == "survey":
        raise InputError(f"{source} is a survey. To go on with it, use `armchair resume`.")
    if made_by.model != Models.choose(Settings.build(options)).cells.name:
        raise InputError(f"{source} holds the estimates of {made_by.model}, so give the same -m.")
    check_inheritable(earlier, folder)
    held = ask(earlier, holdings)
    named = [column.name for column in plan.columns] if plan else []
    population, in_hand = max(
        held.populations, key=lambda each: sum(bool(find_column(each[1], name)) for name in named)
    )
    added = []
    for prop in inputs.properties:
        known = find_column(in_hand, prop.name)
        if known is None:
            added.append(
                (prop.as_a_code() if population.text_column else prop).within(population.id)
            )
        elif known.question != prop.question:
            raise InputError(f"{source} already has another column {prop.name!r}. Rename this one.")
    records: list[Record] = [*added]
    if plan:
        check_plan(plan, in_hand + added, population.name)
        id = f"h{held.hypotheses + 1}"
        records.append(
            Hypothesis(id=id, claim=job.question, population_id=population.id, plan=plan)
        )
    # No question can say which column of their table a user's texts are to explain.
    kept = ["has_names", *["outcome", "covariates"] * bool(population.text_column and not plan)]
    arguments = {name: value for name, value in made_by.arguments.items() if name in kept}
    arguments |= {"from": str(earlier.path.resolve())}
    arguments |= {"inputs": stable_id([each.model_dump() for each in records])} if records else {}
    return Job(job.command, job.question, arguments, records, earlier)
