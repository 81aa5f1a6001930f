"""Make the bundled lessons' CSV files. All the data is synthetic.

    python data/make_data.py [FOLDER]

The totals are fixed, because the lessons teach from them. The seed only decides how each total
is spread over the rows, and their order.
"""

import csv
import random
import sys
from pathlib import Path

SEED = 7

REVENUE = [("Matchday", 140), ("Broadcasting", 360), ("Commercial", 300)]

# Region: fans, total value in euros, total engagement.
REGIONS = {
    "Asia-Pacific": (10, 103, 802),
    "Americas": (7, 151, 421),
    "Europe": (7, 141, 422),
    "Africa": (6, 49, 430),
    "MENA": (6, 81, 379),
}

# Class, lighting, occlusion: caught (TP), missed (FN), phantom (FP).
DETECTIONS = {
    ("Pedestrian", "day", "clear"): (275, 37, 12),
    ("Pedestrian", "day", "occluded"): (22, 11, 3),
    ("Pedestrian", "night", "clear"): (22, 20, 11),
    ("Pedestrian", "night", "occluded"): (10, 22, 2),
    ("Cyclist", "day", "clear"): (53, 10, 3),
    ("Cyclist", "day", "occluded"): (4, 4, 1),
    ("Cyclist", "night", "clear"): (4, 8, 3),
    ("Cyclist", "night", "occluded"): (2, 10, 0),
    ("Car", "day", "clear"): (305, 2, 2),
    ("Car", "day", "occluded"): (42, 1, 0),
    ("Car", "night", "clear"): (70, 1, 4),
    ("Car", "night", "occluded"): (13, 2, 0),
}

Row = tuple[str | int, ...]


def spread(total: int, count: int, swing: int, rng: random.Random) -> list[int]:
    """`count` whole numbers that add up to `total`, each within about `swing` of their mean."""
    values = [total // count + (index < total % count) for index in range(count)]
    for index in range(0, count - 1, 2):
        # Only random() is promised to give the same numbers in every version of Python.
        shift = int(rng.random() * (swing + 1))
        values[index] += shift
        values[index + 1] -= shift
    return values


def numbered(rows: list[Row], prefix: str, rng: random.Random) -> list[Row]:
    mixed = sorted(rows, key=lambda _: rng.random())
    return [(f"{prefix}{number:03}", *row) for number, row in enumerate(mixed, 1)]


def fans(rng: random.Random) -> list[Row]:
    rows: list[Row] = []
    for region, (count, value, engagement) in REGIONS.items():
        values = spread(value, count, value // count // 3, rng)
        scores = sorted(spread(engagement, count, 12, rng), key=lambda _: rng.random())
        rows += [(region, *pair) for pair in zip(values, scores, strict=True)]
    return numbered(rows, "F", rng)


def detections(rng: random.Random) -> list[Row]:
    rows: list[Row] = []
    for conditions, counts in DETECTIONS.items():
        for flag, count in zip(("TP", "FN", "FP"), counts, strict=True):
            rows += [(*conditions, flag)] * count
    return numbered(rows, "D", rng)


def write(path: Path, header: str, rows: list[Row]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def main(folder: Path) -> None:
    rng = random.Random(SEED)
    write(folder / "fcb_commercial.csv", "stream amount_eur_m", list(REVENUE))
    write(folder / "fcb_fans.csv", "fan_id region est_value_eur engagement_score", fans(rng))
    write(
        folder / "aurora7_detections_kitti.csv",
        "object_id class lighting occlusion flag",
        detections(rng),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
