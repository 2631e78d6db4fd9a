"""What each page shows, and what each form does."""

from typing import cast
from urllib.parse import quote, urlencode

from aiohttp import web

from armchair.memory.records import Action, Property

from ..pages.limits import typed_limits, without_flags
from ..report.excerpts import Excerpt
from ..report.status import how_to_check
from ..review import cells, checking, findings, labelling, runs, steering
from ..shell import quoted
from .visit import Visit

_ROWS_OF_A_FINDING = 100


def overview(visit: Visit) -> web.Response:
    if first := next(iter(visit.sections)):
        return visit.go(first)
    since, status = visit.last_visit(), visit.ask(runs.status, False)
    digest = visit.ask(runs.digest)
    main, levels = digest.answer, []
    if main and main.outcome.kind == "category":  # each row is in the table of its own level
        levels = [
            each for each in visit.ask(runs.answers, main.outcome.id) if each.title != main.title
        ]
    props = [row.prop for table in filter(None, [main, *levels]) for row in table.rows]
    response = visit.show(
        "overview.html",
        status=status,
        digest=digest,
        other_levels=levels,
        texts=_having(visit, props),
        new=visit.ask(findings.changed_since, since),
        path=_path(visit),
        how_to_check=how_to_check(status, visit.folder and visit.folder.path),
    )
    visit.remember(response, since)
    return response


def listing(visit: Visit) -> web.Response:
    chosen = [visit.request.query.get(name, "") for name in ("search", "grade", "order")]
    return visit.show(
        "findings.html",
        listing=visit.ask(findings.listing, chosen[0], chosen[1], chosen[2], visit.number("page")),
        tally=visit.ask(runs.tally),
        orders=findings.ORDERS,
        size=findings.PAGE,
    )


def finding(visit: Visit) -> web.Response:
    found = visit.ask(findings.in_full, visit.part("id"))
    children = visit.ask(findings.children, found.id) if found.follow_ups else []
    texts = _having(visit, found.columns)
    return visit.show(
        "finding.html", f=found, children=children, texts=texts, size=_ROWS_OF_A_FINDING
    )


def cell(visit: Visit) -> web.Response:
    return visit.show(
        "cell.html", c=visit.ask(cells.cell, visit.part("entity"), visit.part("property"))
    )


def queue(visit: Visit) -> web.Response:
    """`named` is the cell of an answer that was refused, as that of a stale tab is."""
    ids = [visit.typed.get(name, "") for name in ("entity", "property")]
    named = visit.ask(cells.cell, *ids) if all(ids) else None
    return visit.show("queue.html", q=visit.ask(checking.queue, visit.part("id")), named=named)


def codes(visit: Visit) -> web.Response:
    return visit.show("codes.html", codes=visit.ask(labelling.codes), path=_path(visit))


def texts_to_label(visit: Visit) -> web.Response:
    return visit.show("label.html", q=visit.ask(labelling.label_queue, visit.part("property")))


def tree(visit: Visit) -> web.Response:
    if grown := visit.ask(runs.tree):
        status = visit.ask(runs.status, False)
        return visit.show("decision.html", status=status, tree=grown, path=_path(visit))
    listing = visit.ask(findings.branches, visit.number("page"))
    return visit.show("tree.html", listing=listing, size=findings.PAGE)


def tables(visit: Visit) -> web.Response:
    population, columns = visit.request.query.get("population", ""), visit.number("columns")
    grid = visit.ask(cells.grid, population, visit.number("page"), columns)
    return visit.show(
        "tables.html", grid=grid, size=cells.ROWS, columns=cells.COLUMNS, column_page=columns
    )


def pulse(visit: Visit) -> web.Response:
    return visit.show("pulse.html")


def steer(visit: Visit) -> str:
    node, typed = visit.typed.get("node", ""), visit.typed
    id, action = visit.part("id") or node, cast(Action, typed.get("action", ""))
    seen = visit.number("seen") if id else None
    limits = typed_limits(typed) if action == "budget" else {}
    text, outcome = typed.get("text", ""), typed.get("outcome", "")
    given = visit.ask(steering.steer, action, id or None, text, limits, seen, outcome_id=outcome)
    if action == "explain":
        return "#explain"
    if action == "budget":
        visit.message = f"The limits are set: {without_flags(given.text)}."
    return f"tree#{quote(node)}" if node else f"findings/{quote(id)}" if id else visit.section


def correct(visit: Visit) -> str:
    entity, column, seen = visit.part("entity"), visit.part("property"), visit.number("seen")
    if visit.typed.get("action") == "undo":
        changes = visit.ask(cells.undo, entity, column, seen)
    else:
        value, reason = visit.typed.get("value", ""), visit.typed.get("reason", "")
        changes = visit.ask(cells.correct, entity, column, value, reason, seen)
    visit.message = (
        f"Saved. {' '.join(change.sentence for change in changes) or 'No finding changed.'}"
    )
    back = urlencode({"from": visit.request.query.get("from", "")})
    return f"cells/{quote(entity)}/{quote(column)}?{back}"


def check(visit: Visit) -> str:
    id, typed, action = visit.part("id"), visit.typed, visit.typed.get("action")
    page = f"findings/{quote(id)}/check"
    if action == "start":
        visit.ask(checking.start_checking, id)
        return page
    entity, column = typed.get("entity", ""), typed.get("property", "")
    if action == "undo":
        visit.ask(checking.undo_check, id, entity, column, visit.number("seen"))
        visit.message = "Undone. Answer it again."
        return page
    value = None if action == "skip" else typed.get("value", "")
    replaces = visit.number("seen") if action == "replace" else None
    visit.ask(checking.check, id, entity, column, value, typed.get("where", ""), replaces)
    return page


def label(visit: Visit) -> str:
    code, text, action = (
        visit.part("property"),
        visit.typed.get("entity", ""),
        visit.typed.get("action"),
    )
    if action == "undo":
        visit.ask(labelling.undo_label, code, text, visit.number("seen"))
    else:
        visit.ask(
            labelling.label, code, text, None if action == "skip" else visit.typed.get("value", "")
        )
    return f"codes/{quote(code)}"


def _having(visit: Visit, props: list[Property]) -> dict[str, list[Excerpt]]:
    ids = [prop.id for prop in props if prop.is_of_texts]
    return visit.ask(labelling.texts_having, ids) if ids else {}


def _path(visit: Visit) -> str:
    return quoted(visit.folder and visit.folder.path)
