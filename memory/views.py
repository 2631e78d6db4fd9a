"""One plain view for each population, `wide.NAME`: a row per entity, a column per property."""

import re
from collections.abc import Iterable, Sequence

import duckdb

from .records import Population, Property


def names(populations: Sequence[Population]) -> dict[str, str]:
    """The quoted name of each population's view, by population id."""
    identifiers = _identifiers((population.name for population in populations), taken=set())
    return dict(zip((population.id for population in populations), identifiers, strict=True))


def refresh(
    db: duckdb.DuckDBPyConnection,
    populations: Sequence[Population],
    changed: set[str],
    properties: Sequence[Property],
) -> None:
    """Rewrites the views of the changed populations, given all their properties."""
    wanted = names(populations)
    query = "SELECT view_name FROM duckdb_views WHERE schema_name = 'wide'"
    for (old,) in db.execute(query).fetchall():
        if re.fullmatch(r"\w+", old) and f'"{old}"' not in wanted.values():
            db.execute(f'DROP VIEW wide."{old}"')
    for population_id in changed & set(wanted):
        view = wanted[population_id]
        own = [prop for prop in properties if prop.population_id == population_id]
        headers = _identifiers((prop.name for prop in own), taken={"entity", "part"})
        columns = "".join(
            f", max(c.{'label' if prop.kind == 'category' else 'value'}) "
            f"FILTER (c.property_id = {literal(prop.id)}) AS {header}"
            for prop, header in zip(own, headers, strict=True)
        )
        db.execute(
            f"CREATE OR REPLACE VIEW wide.{view} AS SELECT e.name AS entity, e.part{columns} "
            "FROM main.entities e LEFT JOIN main.current_cells c ON c.entity_id = e.id "
            f"WHERE e.population_id = {literal(population_id)} "
            "GROUP BY e.seq, e.name, e.part ORDER BY e.seq"
        )
        db.execute(
            f"COMMENT ON VIEW wide.{view} IS "
            "'Values are a language model''s estimates, unless current_cells.state says otherwise'"
        )


def _identifiers(texts: Iterable[str], taken: set[str]) -> list[str]:
    quoted = []
    for text in texts:
        name = stem = re.sub(r"\W+", "_", text.casefold()).strip("_") or "unnamed"
        copy = 1
        while name in taken:
            copy += 1
            name = f"{stem}_{copy}"
        taken.add(name)
        quoted.append(f'"{name}"')
    return quoted


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
