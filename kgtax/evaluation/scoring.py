"""All the figures of one method, with bootstrap intervals and its commonest mistakes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from kgtax.classify.selection import Picks
from kgtax.evaluation.gold import Gold
from kgtax.evaluation.metrics import Calibration, Floats, Overlap, Ranking, ratio, resamples
from kgtax.taxonomy.model import Taxonomy

DEEPEST_RANK = 10
_SHOWN = 15
_NORMAL_95 = 1.96


class Scorecard:
    def __init__(
        self, taxonomy: Taxonomy, picks: Sequence[Picks], gold: Sequence[Gold], k: int, threshold: float | None
    ) -> None:
        self._taxonomy, self._gold, self._ks = taxonomy, gold, sorted({1, 5, DEEPEST_RANK, k})
        hierarchy, levels = taxonomy.hierarchy, taxonomy.hierarchy.levels.tolist()
        self._ranked = [[number for number, _ in each.concepts] for each in picks]
        paths, lineages = (
            [[number for number, _ in each.path] for each in picks],
            list(map(hierarchy.with_ancestors, gold)),
        )
        self._levels: dict[int, Overlap] = {}
        for level in sorted({levels[number] for lineage in lineages for number in lineage}):
            wanted = [[number for number in lineage if levels[number] == level] for lineage in lineages]
            # A document whose labels stop above this level says nothing about it.
            given = [[n for n in path if levels[n] == level and w][:1] for path, w in zip(paths, wanted, strict=True)]
            self._levels[level] = Overlap(given, wanted)
        self._hierarchical = Overlap(list(map(hierarchy.with_ancestors, paths)), lineages)
        ranking = Ranking(self._ranked, gold)
        self._by_document = {
            f"{name}@{k}": getattr(ranking, name)(k) for k in self._ks for name in ("precision", "recall", "f1", "ndcg")
        }
        if threshold is not None:
            passed = Ranking([[n for n, score in each.concepts[:k] if score >= threshold] for each in picks], gold)
            self._by_document |= {f"{n}@threshold": getattr(passed, n)(k) for n in ("precision", "recall", "f1")}
        best_scores = np.array([each.concepts[0][1] if each.concepts else 0.0 for each in picks])
        self._calibration = Calibration(best_scores, ranking.hits[:, 0])
        self._values = {name: float(row[0]) for name, row in self._metrics(np.ones((1, len(gold)))).items()}
        blocks = list(map(self._metrics, resamples(len(gold))))
        self._resampled = {name: np.concatenate([block[name] for block in blocks]) for name in self._values}

    def _metrics(self, weights: Floats) -> dict[str, Floats]:
        by_level = {
            f"{name}@level{level}": getattr(overlap, name)(weights)
            for level, overlap in self._levels.items()
            for name in ("macro_f1", "micro_f1", "accuracy")
        }
        return {
            "mean_macro_f1": np.mean([by_level[f"macro_f1@level{level}"] for level in self._levels], axis=0),
            **by_level,
            "hierarchical_f1": self._hierarchical.micro_f1(weights),
            **{name: weights @ values / weights.shape[1] for name, values in self._by_document.items()},
            "calibration_error": self._calibration.error(weights),
        }

    def report(self, baseline: Scorecard | None = None) -> dict[str, Any]:
        """Intervals come from standard errors. Percentiles would be biased, as resamples lose rare concepts."""
        values, resampled = self._values, self._resampled
        report = {
            "metrics": {name: round(value, 4) for name, value in values.items()},
            "intervals": {name: _interval(values[name], resampled[name], 0) for name in values},
            "calibration": self._calibration.bins(),
            "confused": self._confused(),
            "weakest": self._weakest(),
        }
        if baseline is not None:
            report["intervals_of_difference"] = {
                name: _interval(values[name] - baseline._values[name], resampled[name] - baseline._resampled[name], -1)
                for name in values
                if name in baseline._values
            }
        return report

    @property
    def levels(self) -> list[int]:
        return list(self._levels)

    def _named(self, number: int) -> dict[str, str]:
        concepts, path = self._taxonomy.concepts, self._taxonomy.hierarchy.main_path(number)
        return {"uri": concepts[number].uri, "label": " > ".join(concepts[n].label for n in path[-2:])}

    def _confused(self) -> list[dict[str, Any]]:
        """The best concept, where it is wrong, with each gold concept."""
        pairs = Counter(
            (wanted, ranked[0])
            for ranked, gold in zip(self._ranked, self._gold, strict=True)
            if ranked and ranked[0] not in gold
            for wanted in sorted(gold)
        )
        return [
            {"gold": self._named(wanted), "predicted": self._named(given), "documents": count}
            for (wanted, given), count in pairs.most_common(_SHOWN)
        ]

    def _weakest(self) -> list[dict[str, Any]]:
        """The concepts with the most errors, when each document gets as many concepts as it has labels."""
        overlap = Overlap([r[: len(gold)] for r, gold in zip(self._ranked, self._gold, strict=True)], self._gold)
        right, given, wanted = (matrix.sum(axis=0) for matrix in (overlap.right, overlap.predicted, overlap.gold))
        errors, f1 = given + wanted - 2 * right, ratio(2 * right, given + wanted)
        return [
            self._named(int(overlap.concepts[n]))
            | {"f1": round(float(f1[n]), 4), "gold": int(wanted[n]), "predicted": int(given[n]), "right": int(right[n])}
            for n in np.argsort(-errors * (1 - f1), kind="stable")[:_SHOWN]
            if errors[n]
        ]


def _interval(value: float, resampled: Floats, least: int) -> list[float]:
    reach = _NORMAL_95 * float(resampled.std())
    return [round(max(value - reach, least), 4), round(min(value + reach, 1), 4)]
