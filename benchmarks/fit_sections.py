"""Fit the weights of `suggestions/odds.py` to labelled sections, and print them.

Run it as `python -m benchmarks.fit_sections FOLDER`, with scipy installed. The folder has a clone
of each repository of `section_labels.tsv`, as `OWNER/NAME`.
"""

import csv
import math
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from pytest_ctxbudget.suggestions.odds import signs
from pytest_ctxbudget.suggestions.passages import chars_in
from pytest_ctxbudget.suggestions.sections import sections_of

LABELS = Path(__file__).with_name("section_labels.tsv")
LEAVING_VERDICTS = "MD"
FOLDS = 10
RIDGE = 1.0
"""Keeps the weight of a rare sign small."""
THRESHOLDS = (0.5, 0.6, 0.7, 0.8)


class Sample(NamedTuple):
    file: int
    signs: dict[str, float]
    leaves: bool
    share_of_its_file: float


def samples_in(clones: Path) -> list[Sample]:
    """The sections that have text, less those that stay whatever their odds."""
    samples = []
    with LABELS.open(encoding="utf-8") as labels:
        for file, row in enumerate(csv.DictReader(labels, delimiter="\t")):
            show = [
                "git",
                "-C",
                clones / row["repository"],
                "show",
                "{commit}:{path}".format(**row),
            ]
            text = subprocess.check_output(show, encoding="utf-8")
            verdicts = {int(each[:-1]): each[-1] for each in row["verdicts"].split()}
            sections = sections_of(text)
            for section, shown in zip(sections, signs(sections), strict=True):
                if section.body and section.need != "always":
                    leaves = verdicts[section.heading.start] in LEAVING_VERDICTS
                    samples.append(Sample(file, shown, leaves, chars_in(section.body) / len(text)))
    return samples


def strengths(samples: list[Sample]) -> np.ndarray:
    return np.array([list(each.signs.values()) for each in samples], dtype=float)


def fitted(samples: list[Sample]) -> np.ndarray:
    """A logistic regression, in which a large section counts for more than a small one."""
    shown = strengths(samples)
    side = np.array([1 if each.leaves else -1 for each in samples])
    importance = np.array([math.sqrt(each.share_of_its_file) for each in samples])
    importance /= importance.mean()

    def loss(weights: np.ndarray) -> float:
        misfit = importance @ np.logaddexp(0, -side * (shown @ weights))
        return float(misfit + RIDGE * (weights @ weights) / 2)

    return minimize(loss, np.zeros(shown.shape[1])).x


def chances_when_held_out(samples: list[Sample]) -> list[tuple[Sample, float]]:
    """Each sample's chance, by weights that were fitted without its file."""
    found: list[tuple[Sample, float]] = []
    for fold in range(FOLDS):
        held = [each for each in samples if each.file % FOLDS == fold]
        weights = fitted([each for each in samples if each.file % FOLDS != fold])
        found += zip(held, expit(strengths(held) @ weights), strict=True)
    return found


def main(clones: Path) -> None:
    samples = samples_in(clones)
    for name, weight in zip(samples[0].signs, fitted(samples), strict=True):
        print(f'    "{name}": {weight:.1f},')
    held_out = chances_when_held_out(samples)
    to_leave = sum(each.share_of_its_file for each in samples if each.leaves)
    print(f"{len(samples):,} sections. By size, in files that the weights were not fitted to:")
    for threshold in THRESHOLDS:
        chosen = [each for each, chance in held_out if chance >= threshold]
        right = sum(each.share_of_its_file for each in chosen if each.leaves)
        precision = right / sum(each.share_of_its_file for each in chosen)
        print(f"from {threshold}: precision {precision:.0%}, recall {right / to_leave:.0%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
