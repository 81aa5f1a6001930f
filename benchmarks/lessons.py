"""Generate distinct ten-cell pandas lessons, each with its own data and one chart."""

import random
from pathlib import Path

import nbformat

CELLS = """\
import pandas as pd, matplotlib.pyplot as plt
sales = pd.read_csv("../data/{name}.csv"); print(sales.shape)
sales.head({rows})
sales["revenue"] = sales["units"] * sales["price"]; print(sales["revenue"].sum().round(2))
print(sales.describe().round({digits}))
by_shop = sales.groupby("shop")["revenue"].{summary}().sort_values(); print(by_shop)
print(sales[sales["units"] > {least}]["shop"].value_counts())
sales.pivot_table(index="shop", columns="day", values="units", aggfunc="sum")
by_shop.plot.{chart}(title="{name}"); plt.show()
print(by_shop.idxmax(), round(by_shop.max(), 1))"""


def write_course(course: Path, count: int) -> list[Path]:
    rng = random.Random(0)
    for folder in ("lessons", "data"):
        (course / folder).mkdir(parents=True)
    for number in range(count):
        name = f"lesson{number:03}"
        rows = (
            f"{rng.choice('ABCDE')},{rng.randint(1, 5)},{rng.randint(1, 50)},{rng.random():.2f}"
            for _ in range(rng.randint(200, 600))
        )
        (course / f"data/{name}.csv").write_text("\n".join(["shop,day,units,price", *rows]))
        source = CELLS.format(
            name=name,
            rows=rng.randint(3, 8),
            digits=rng.randint(1, 3),
            summary=rng.choice(["sum", "mean", "median"]),
            least=rng.randint(5, 40),
            chart=rng.choice(["bar", "barh", "line"]),
        )
        cells = [
            nbformat.v4.new_code_cell(line, metadata={"tags": [f"checkpoint:step{at}"]})
            for at, line in enumerate(source.splitlines())
        ]
        metadata = {"lessonrun": {"files": [f"../data/{name}.csv"]}}
        nbformat.write(
            nbformat.v4.new_notebook(cells=cells, metadata=metadata),
            course / f"lessons/{name}.ipynb",
        )
    return sorted(course.glob("lessons/*.ipynb"))
