from handing_in import read_csv
from support import cli, code, question

STARTER = """
    def summarise(rows):
        header, *body = [line.strip().split(",") for line in rows if line.strip()]
        table = [dict(zip(header, cells, strict=True)) for cells in body]
        ### BEGIN SOLUTION
        return len(table)
        ### END SOLUTION
"""
GIVEN = STARTER.split("###")[0].replace("\n    ", "\n").strip()
COMMON = (
    "total = 0\n    for row in table:\n        total += int(row['n'])\n  "
    "  return total / max(1, len(table))"
)
ODD = (
    "{0} = sorted((float(row['n']), at) for at, row in enumerate(table))  # {1}\n"
    "    while len({0}) > 2 and {0}[-1][0] > 3 * {0}[-2][0]:\n        "
    "{0}.pop()\n    return {0}[len({0}) // 2][0]"
)
ESSAY = (
    "Rather like a thermostat that overshoots, the estimate keeps chasing noise "
    "until somebody damps it with a wider window."
)


def test_a_copy_is_listed_and_what_everyone_has_is_not(room):
    manual = {"kind": "manual"}
    room.teach(
        code(STARTER, "work"), question("q", manual | {"cell": "work"}), question("essay", manual)
    )
    bodies = {f"s{n}": COMMON for n in range(8)} | {"short": "return 1", "shorter": "return 2"}
    bodies |= {
        "ash": ODD.format("ranked", "mine"),
        "bo": ODD.format("xs", "<b>own</b>"),
        "cy": ODD.format("z", ""),
    }
    for name, body in bodies.items():
        essay = {"s1": ESSAY, "s2": f"I think: {ESSAY.upper()}"}.get(
            name, f"It is noisy, says {name}."
        )
        room.submit(
            name, code={"work": f"{GIVEN}\n    {body}"}, answers=[("essay", {"answer": essay})]
        )
    (room.inbox / "cy.ipynb").unlink()
    rows = "".join(f"{name},{'red' * (name in ('bo', 'cy'))}\n" for name in bodies)
    room.grade(roster=room.roster(f"id,team\n{rows}"), groups="team")
    assert "2 pairs" in cli("similar", room.out).stdout
    pairs = [list(row.values())[:3] for row in read_csv(room.out / "similar.csv")]
    assert pairs == [["ash", "bo", "q"], ["s1", "s2", "essay"]]
    assert "&lt;b&gt;own" in (room.out / "similar.html").read_text()
