"""The dialects in rules/examples/ keep the meaning of random graphs. Python and SQLite are the judges."""

import json
import operator
import random
import sqlite3
from collections import Counter
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "rules/examples"


@pytest.fixture
def optimize(regraft, tmp_path):
    def run(dialect, graph):
        source, target = tmp_path / "in.json", tmp_path / "out.json"
        if isinstance(graph, Path):
            source = graph
        else:
            source.write_text(json.dumps({"regraft": 1, "dialect": dialect, **graph}))
        result = regraft("run", source, "-o", target, "--rules", EXAMPLES / f"{dialect}.rules")
        assert result.returncode == 0, result.stderr
        return json.loads(target.read_text())

    return run


def interpret(graph, known, apply):
    known = known | {constant["id"]: constant["elements"] for constant in graph.get("constants", [])}
    for node in graph.get("nodes", []):
        known[node["id"]] = apply(node["op"], [known[id] for id in node.get("inputs", [])], node.get("attributes", {}))
    return [known[id] for id in graph["outputs"]]


def ops(graph):
    return [node["op"] for node in graph.get("nodes", [])]


ARITHMETIC = {"Add": operator.add, "Sub": operator.sub, "Mul": operator.mul, "Neg": operator.neg}


def evaluate(graph, **inputs):
    results = interpret(graph, inputs, lambda op, operands, _: ARITHMETIC[op](*operands) % 2**64)
    return [result % 2**64 for result in results]


def random_formulas(chance):
    constants = [{"id": f"c{n}", "tensor": "i64[]", "elements": n} for n in (0, 1, -3, 7, 2**62)]
    leaves = ["x", "y"] * 4 + [constant["id"] for constant in constants]
    nodes = []

    def formula(depth):
        if depth == 0:
            return chance.choice(leaves)
        op = chance.choice(list(ARITHMETIC))
        operands = [formula(chance.randrange(depth)) for _ in range(1 if op == "Neg" else 2)]
        nodes.append({"id": f"v{len(nodes)}", "op": op, "inputs": operands})
        return nodes[-1]["id"]

    outputs = [formula(6) for _ in range(10)]
    inputs = [{"id": id, "type": "i64[]"} for id in "xy"]
    return {"inputs": inputs, "constants": constants, "nodes": nodes, "outputs": outputs}


def test_the_sample_formula_is_one_product(optimize):
    result = optimize("algebra", EXAMPLES / "algebra.graph")
    assert (ops(result), result["outputs"]) == (["Mul"], ["result"])
    assert evaluate(result, x=11, y=13) == [55]


@pytest.mark.parametrize("seed", range(30))
def test_random_formulas_keep_their_values(optimize, seed):
    chance = random.Random(seed)
    graph = random_formulas(chance)
    result = optimize("algebra", graph)
    assert len(ops(result)) < len(ops(graph))
    for x, y in [(0, 1), (-5, 3), (chance.getrandbits(63), chance.getrandbits(63))]:
        assert evaluate(result, x=x, y=y) == evaluate(graph, x=x, y=y)


def select(op, tables, attributes):
    """One operator of a plan as SQL."""
    tables = [f"({table})" for table in tables]
    get = attributes.get
    if op == "Scan":
        tests = " AND ".join(["1", *(f"{column} {test}" for column, test in get("filters", []))])
        return f"SELECT {', '.join(get('columns'))} FROM {get('table')} WHERE {tests}"
    if op == "Filter":
        return f"SELECT * FROM {tables[0]} WHERE {get('column')} {get('test')}"
    if op == "Project":
        return f"SELECT {', '.join(get('columns'))} FROM {tables[0]}"
    if op == "Union":
        return " UNION ALL ".join(f"SELECT * FROM {table}" for table in tables)
    if op == "Top":
        larger = f"SELECT count(*) FROM {tables[0]} o WHERE o.{get('column')} > t.{get('column')}"
        return f"SELECT * FROM {tables[0]} t WHERE ({larger}) < {get('count')}"
    columns = [f"l.{name}" for name in get("from_left")] + [f"r.{name}" for name in get("from_right")]
    join = f"{tables[0]} l {'LEFT' if get('outer') else ''} JOIN {tables[1]} r"
    return f"SELECT {', '.join(columns)} FROM {join} ON l.{get('keys')[0]} = r.{get('keys')[1]}"


def answers(database, plan):
    def materialize(op, tables, attributes):
        name = f"step{database.execute('SELECT count(*) FROM sqlite_master').fetchone()[0]}"
        database.execute(f"CREATE TABLE {name} AS {select(op, tables, attributes)}")
        return f"SELECT * FROM {name}"

    cursors = [database.execute(query) for query in interpret(plan, {}, materialize)]
    return [([column[0] for column in cursor.description], Counter(cursor)) for cursor in cursors]


def random_plan(chance, database):
    nodes = []

    def add(op, inputs, **attributes):
        nodes.append({"id": f"v{len(nodes)}", "op": op, "inputs": inputs, "attributes": attributes})
        return nodes[-1]["id"]

    def filtered(rows, columns):
        test = chance.choice(["> 0", "< 3", "!= 1", "IS NOT NULL", "IS NOT 2"])
        return add("Filter", [rows], column=chance.choice(columns), test=test)

    def plan(depth):
        if depth == 0:
            table = f"t{len(nodes)}"
            columns = [f"{table}{letter}" for letter in "abc"]
            database.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
            rows = [[chance.randrange(4) for _ in columns] for _ in range(6)]
            database.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", rows)
            return add("Scan", [], table=table, columns=columns), columns
        rows, columns = plan(depth - 1)
        op = chance.choice(["Filter", "Filter", "Project", "Project", "Join", "Union", "Top"])
        if op == "Filter":
            return filtered(rows, columns), columns
        if op == "Project":
            columns = chance.sample(columns, chance.randint(1, len(columns)))
            return add(op, [rows], columns=columns), columns
        if op == "Union":
            return add(op, [rows, filtered(rows, columns)]), columns
        if op == "Top":
            return add(op, [rows], column=chance.choice(columns), count=3), columns
        right, more = plan(min(depth - 1, 1))
        sides = {"keys": [chance.choice(columns), chance.choice(more)], "from_left": columns, "from_right": more}
        return add(op, [rows, right], outer=chance.random() < 0.5, **sides), columns + more

    outputs = [plan(5)[0] for _ in range(10)]
    return {"nodes": nodes, "outputs": outputs}


def test_the_sample_query_filters_and_prunes_in_its_scans(optimize):
    result = optimize("query", EXAMPLES / "query.yaml")
    scans = [node["attributes"] for node in result["nodes"] if node["op"] == "Scan"]
    assert sorted(ops(result)) == ["Join", "Scan", "Scan"]
    assert not any("version" in node for node in result["nodes"])
    assert {scan["table"]: (set(scan["columns"]), scan["filters"]) for scan in scans} == {
        "customers": ({"id", "name"}, [["country", "= 'NO'"]]),
        "orders": ({"customer", "total"}, [["total", "> 100"]]),
    }


@pytest.mark.parametrize("seed", range(30))
def test_random_plans_keep_their_rows(optimize, seed):
    database = sqlite3.connect(":memory:")
    plan = random_plan(random.Random(seed), database)
    result = optimize("query", plan)
    assert any("filters" in node.get("attributes", {}) for node in result["nodes"])
    assert answers(database, result) == answers(database, plan)
