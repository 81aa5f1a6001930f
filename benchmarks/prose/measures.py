"""The measures taken on a scorer's verdicts."""

import numpy as np
from corpus import Labelled

Verdict = tuple[bool, bool]
"""Whether the answer passed, and whether that was decided without review."""


def macro_f1(truth: np.ndarray, guess: np.ndarray) -> float:
    def f1(truth: np.ndarray, guess: np.ndarray) -> float:
        return 2 * (truth & guess).sum() / max(1, truth.sum() + guess.sum())

    return (f1(truth, guess) + f1(~truth, ~guess)) / 2


def print_table(title: str, rows: list[Labelled], verdicts: list[Verdict]) -> None:
    print(f"\n{title}")
    print(f"{'':24} labels    F1  right pass  wrong pass  decided  rightly  wrong unreviewed")
    for name in dict.fromkeys(row.data_set for row in rows):
        pairs = zip(rows, verdicts, strict=True)
        own = [(row.correct, *verdict) for row, verdict in pairs if row.data_set == name]
        truth, guess, decided = np.array(own, dtype=bool).T
        errors = ((truth != guess) & decided).sum()
        print(
            f"{name:24} {len(own):6}  {macro_f1(truth, guess):.2f}  {guess[truth].mean():10.0%}"
            f"  {guess[~truth].mean():10.0%}  {decided.mean():7.0%}"
            f"  {1 - errors / max(1, decided.sum()):7.0%}  {errors / len(own):16.1%}",
            flush=True,
        )
