"""Compute every test again from the files beside this one. Needs NumPy, pandas and SciPy."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

HERE = Path(__file__).parent


def values(rows: list[list[str]], place: int, kind: str, cells: pd.DataFrame) -> np.ndarray:
    own = cells.loc[[row[place] for row in rows]]
    if kind == "category":  # an apostrophe keeps a spreadsheet from running a label
        return np.asarray(own.label.str.removeprefix("'"))
    return np.asarray(own.expected.fillna(own.value), float)


def terms(
    test: dict[str, Any], rows: list[list[str]], cells: pd.DataFrame, first: int = 0
) -> list[tuple[Any, bool]]:
    """The columns from the `first` on, as numbers, with whether each is ranked."""
    found = []
    for place, kind in list(enumerate(test["kinds"]))[first:]:
        if place in test.get("without", ()):
            continue
        own = values(rows, place, kind, cells)
        if kind != "category":
            found.append((own, kind != "binary"))
            continue
        levels = [test["levels"][place]] if place < test["sides"] else sorted(set(own))[1:]
        found += [((own == level).astype(float), False) for level in levels]
    if test["curved"]:
        found.append(found[0])
        found[0] = abs(stats.rankdata(found[0][0]) - (len(rows) + 1) / 2), True
    return found


def ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    _, place = np.unique(values, return_inverse=True)
    mass = np.bincount(place, weights)
    return np.asarray((mass.cumsum() - mass / 2)[place])


def z(columns: list[tuple[Any, bool]], weights: np.ndarray) -> float:
    """Fisher's z of the weighted partial correlation of the first two columns."""
    scores = [ranks(v, weights) if ranked else v for v, ranked in columns]
    root = np.sqrt(weights)[:, None]
    pair, others = (
        np.transpose(scores[:2]) * root,
        np.transpose([weights * 0 + 1, *scores[2:]]) * root,
    )
    x, y = (pair - others @ np.linalg.lstsq(others, pair)[0]).T
    return float(
        np.arctanh(np.clip(x @ y / np.sqrt(max((x @ x) * (y @ y), 1e-30)), -0.9995, 0.9995))
    )


def residuals(columns: list[tuple[Any, bool]]) -> tuple[np.ndarray, np.ndarray, int]:
    """The first two columns, less what the others explain, and the freedom that this took."""
    scores = [stats.rankdata(v) if ranked else v for v, ranked in columns]
    pair, others = np.transpose(scores[:2]), np.transpose([np.ones(len(scores[0])), *scores[2:]])
    fit, _, rank, _ = np.linalg.lstsq(others, pair)
    x, y = (pair - others @ fit).T
    return x, y, int(rank) - 1


def varies(columns: list[tuple[Any, bool]]) -> bool:
    """Enough for a test."""
    return len(columns[0][0]) - residuals(columns)[2] >= 10 and all(
        np.ptp(v) if ranked else 4 <= (v > 0.5).sum() <= len(v) - 4 for v, ranked in columns[:2]
    )


def clustered(x: np.ndarray, y: np.ndarray, clusters: Sequence[str]) -> tuple[float, float]:
    """By how much clusters inflate a correlation's variance, and the freedom that they leave."""
    if len(set(clusters)) in (0, len(x)):
        return 1, np.inf
    a, b, codes = x / x.std(), y / y.std(), np.unique(clusters, return_inverse=True)[1]
    influence = a * b - np.mean(a * b) * (a**2 + b**2) / 2
    weights = np.bincount(codes, a**2) + np.bincount(codes, a) ** 2
    freedom = max(weights.sum() ** 2 / (weights**2).sum() - 1, 1)
    ratio = (np.bincount(codes, influence) ** 2).sum() / max((influence**2).sum(), 1e-12)
    return max(ratio * (1 + 1 / freedom), 0.1), freedom


def plain(
    columns: list[tuple[Any, bool]], direction: int, clusters: Sequence[str] = ()
) -> tuple[float, float]:
    """By the t approximation or, for two yes/no columns, by 9,999 seeded shuffles."""
    x, y, taken = residuals(columns)
    r, n = float(np.corrcoef(x, y)[0, 1]), len(x)
    inflation, most = clustered(x, y, clusters)
    if columns[0][1] or columns[1][1] or n > 500 or most < np.inf:
        t = direction * r * np.sqrt((n - 2 - taken) / inflation / max(1 - r**2, 1e-15))
        return r, stats.t.sf(t, min(n - 2 - taken, most))
    x, orders = direction * x, np.tile(np.arange(500, dtype=np.int16), (9999, 1))
    orders = np.random.default_rng(0).permuted(orders, axis=1)
    p = (1 + np.sum(y[orders[orders < n].reshape(9999, n)] @ x >= x @ y - 1e-9)) / 10_000
    if p * 9999 > 1 or taken:
        return r, p
    first, second = (v > (v.min() + v.max()) / 2 for v in (x, y))  # beyond the shuffles' reach
    return r, min(p, stats.hypergeom.sf((first & second).sum() - 1, n, first.sum(), second.sum()))


def simulated(columns: list[tuple[Any, bool]], test: dict[str, Any]) -> tuple[float, float]:
    """The mean, over wordings, of the correlation if each person gave a single answer."""
    effects, shrinkages = np.zeros((2, len(test["wordings"])))
    for i, (means, variance) in enumerate(test["wordings"]):
        x, y, _ = residuals([columns[0], (means, columns[1][1]), *columns[2:]])
        whole = residuals([columns[0], (means, columns[1][1])])[1].var()
        if np.ptp(means) and y.var() > 1e-9 * whole:
            spread = np.var(means) * y.var() / whole
            shrinkages[i] = np.sqrt(spread / (spread + variance))
            effects[i] = np.corrcoef(x, y)[0, 1] * shrinkages[i]
    between = effects.var(ddof=1) / len(effects)
    people = min(len(test["rows"]), 60) - 1 - len(test["kinds"])
    sampling = max(shrinkages.mean() ** 2 / people, 0.03**2)
    freedom = (between + sampling) ** 2 / (between**2 / (len(effects) - 1) + sampling**2 / people)
    t = test["direction"] * effects.mean() / np.sqrt(between + sampling)
    return effects.mean(), stats.t.sf(t, freedom)


def holding(cells: pd.DataFrame, values: dict[str, Any]) -> pd.DataFrame:
    """With other values in some cells."""
    labels = {id: value for id, value in values.items() if isinstance(value, str)}
    numbers = {id: value for id, value in values.items() if id not in labels}
    return cells.assign(
        label=pd.Series(labels, dtype=str).combine_first(cells.label),
        expected=pd.Series(numbers, dtype=float).combine_first(cells.expected),
    )


def taught(test: dict[str, Any], cells: pd.DataFrame, r: float) -> float:
    """p by a jackknife that leaves one of 20 folds out of the rows and out of the teachers."""
    replicates = []
    for fold in range(20):
        rows = [row for row, own in zip(test["rows"], test["folds"], strict=True) if own != fold]
        refits = {id: values[fold] for id, values in test["refits"].items()}
        columns = terms(test, rows, holding(cells, refits))
        replicates.append(z(columns, np.ones(len(rows))) if varies(columns) else 0)
    t = np.arctanh(np.clip(r, -0.9995, 0.9995)) / max(np.sqrt(19 * np.var(replicates)), 1e-9)
    return float(stats.t.sf(test["direction"] * t, 19))


def debiased(
    test: dict[str, Any], estimates: list[tuple[Any, bool]], truth: list[tuple[Any, bool]]
) -> tuple[float, float]:
    """Predict-Then-Debias. After the first line of weights, each leaves out one row."""
    places, chances, _ = (list(each) for each in zip(*test["checked"], strict=True))
    n, sampled = len(test["rows"]), [(v[places], ranked) for v, ranked in estimates]
    kept = np.vstack([np.ones(n), 1 - np.eye(n)])
    true = np.array([z(truth, w[places] / chances) for w in kept])
    gap = np.array([z(estimates, w) - z(sampled, w[places] / chances) for w in kept])
    spread = np.cov(true[1:], gap[1:])
    trust = -spread[0, 1] / spread[1, 1] if test["borrows"] and spread[1, 1] > 1e-15 else 0
    both = true + np.clip(trust, 0, 1.25) * gap
    error = max(np.sqrt((n - 1) * both[1:].var()), 0.5 / np.sqrt(n))
    inflation, most = clustered(*residuals(estimates)[:2], test["clusters"])
    error, freedom = (
        error * max(inflation, 1) ** 0.5,
        min(len(places) - 3 - residuals(truth)[2], most),
    )
    return np.tanh(both[0]), stats.t.sf(test["direction"] * both[0] / error, freedom)


def correlation(test: dict[str, Any], cells: pd.DataFrame) -> tuple[float, float]:
    estimates = terms(test, test["rows"], holding(cells, test["sharpened"]))
    if checked := [row for _, _, row in test["checked"]]:
        return debiased(test, estimates, terms(test, checked, cells))
    r, p = (
        simulated(estimates, test)
        if test["wordings"]
        else plain(estimates, test["direction"], test["clusters"])
    )
    return r, max(p, taught(test, cells, r)) if test["refits"] else p


def share(test: dict[str, Any], cells: pd.DataFrame) -> tuple[float, float]:
    """The exact binomial test. A corrected share counts as a plain sample of the same variance."""
    estimates = terms(test, test["rows"], cells)[0][0]
    effect, n = np.mean(estimates > 0.5), test["worth"] or len(estimates)
    if test["checked"]:
        places, _, rows = (list(each) for each in zip(*test["checked"], strict=True))
        true, sampled, total = terms(test, rows, cells)[0][0], estimates[places], len(estimates)
        slope = np.cov(true, sampled, ddof=0)[0, 1] / max(sampled.var(), 1e-12)
        trust = np.clip(slope, 0, 1.25) * test["borrows"]
        effect = np.clip(true.mean() + trust * (estimates.mean() - sampled.mean()), 0, 1)
        spread, misfit = effect * (1 - effect), (true - trust * sampled).var(ddof=2) + 1 / len(rows)
        variance = spread / total + misfit * (1 / len(rows) - 1 / total)
        n = np.clip(spread / (variance or 1), len(rows), total)
    seen, bound = (v if test["direction"] > 0 else 1 - v for v in (effect, test["threshold"]))
    return effect, stats.beta.cdf(bound, seen * n, (1 - seen) * n + 1) if seen else 1


def types(test: dict[str, Any], cells: pd.DataFrame) -> tuple[float, float]:
    """Each trait against having the other two of its type. The weakest link stands."""

    def links(rows: list[list[str]]) -> Iterator[list[tuple[Any, bool]]]:
        for traits in test["types"]:
            columns = [(values(rows, at, test["kinds"][at], cells), trait) for at, trait in traits]
            has = [
                v == t["level"] if t["level"] else (v > t["split"]) == t["above"]
                for v, t in columns
            ]
            for place, own in enumerate(has):
                pair = np.delete(has, place, axis=0).all(axis=0), own
                yield [(v.astype(float), False) for v in pair] + terms(
                    test, rows, cells, test["sides"]
                )

    if checked := [row for _, _, row in test["checked"]]:
        both = zip(links(test["rows"]), links(checked), strict=True)
        return max((debiased(test, *link) for link in both), key=lambda result: result[1])
    results = [plain(link, 1) if varies(link) else (0, 1) for link in links(test["rows"])]
    return min(r for r, _ in results), max(p for _, p in results)


def readings_tried(test: dict[str, Any], cells: pd.DataFrame) -> int:
    """An exploration's p is multiplied by the directions, levels or traits that it chose among."""
    counts = [
        cells.label[[row[place] for row in test["rows"]]].value_counts()
        for place in range(test["sides"])
    ]  # of a category's levels; empty for any other column
    if test["kind"] == "types":
        return sum(len(each) or 2 for each in counts)
    if test["kind"] == "share":
        return len(counts[0]) * test["any_level"] or 1 + test["either_way"]
    levels = [each.between(4, each.sum() - 4).sum() or 1 for each in counts]
    return int(np.prod(levels)) * (2 if test["either_way"] or any(test["levels"]) else 1)


def reproduce(test: dict[str, Any], cells: pd.DataFrame) -> tuple[float, float]:
    """The effect, and its one-sided p: the weaker, with and without an added covariate."""
    method = {"share": share, "types": types}.get(test["kind"], correlation)
    ways = [test | {"without": test["added"]}, test] if test["added"] else [test]
    effects, p_values = zip(*(method(way, cells) for way in ways), strict=True)
    effect, p = min(effects, key=abs), max(p_values)
    tries = readings_tried(test, cells) if test["searched"] else test["looks"]
    return effect, min(p * tries, 1)


def main() -> None:
    tables = [
        pd.read_csv(
            path,
            dtype={"id": str, "label": str},
            keep_default_na=False,
            na_values=[""],
        )
        for path in HERE.glob("tables/*.cells.csv")
    ]
    cells = pd.concat(tables).set_index("id") if tables else pd.DataFrame()
    differing = 0
    for test in json.loads((HERE / "statistics.json").read_text(encoding="utf-8")):
        r, p = reproduce(test, cells)
        differing += not (abs(r - test["effect"]) < 1e-6 and np.isclose(p, test["p"], 1e-4, 0))
        name = "share" if test["kind"] == "share" else "r"
        print(
            f"{test['finding']:6} {test['stage']:13} {name} = "
            f"{r:.3f} (reported {test['effect']:.3f})  "
            f"p = {p:.2g} (reported {test['p']:.2g})"
        )
    print("Each p is the test's own, before the allowance for all the run's tests.")
    raise SystemExit(f"Tests that differ from the report: {differing}." if differing else 0)


if __name__ == "__main__":
    main()
