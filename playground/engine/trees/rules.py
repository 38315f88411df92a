"""A tree as rules, one for each leaf, and C4.5's pruning of their conditions."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playground.engine.base import Array
from playground.engine.trees.grower import Grower
from playground.engine.trees.tree import Node, Path, Split


class Condition(NamedTuple):
    split: Split
    way: int

    def holds(self, X: Array) -> Array:
        """A missing value meets no condition."""
        return np.asarray(self.split.branch_of(X[:, self.split.feature]) == self.way)


@dataclass(frozen=True, eq=False, slots=True)
class Rule:
    conditions: tuple[Condition, ...]
    label: int  # an index into the classes
    counts: Array  # of each class among the training rows that it covers
    error: float  # pessimistic
    leaf: Path | None  # None for the default rule

    def covers(self, X: Array) -> Array:
        covered = np.ones(len(X), dtype=bool)
        for condition in self.conditions:
            covered &= condition.holds(X)
        return covered

    @property
    def value(self) -> Array:
        """The covered rows' classes, or certainty where they would outvote the rule's own."""
        if self.counts.any() and self.counts.argmax() == self.label:
            return np.asarray(self.counts / self.counts.sum())
        return np.asarray(np.arange(len(self.counts)) == self.label, dtype=float)


class Dropped(NamedTuple):
    condition: Condition
    before: Rule
    after: Rule


def pessimistic_error(mistakes: float, covered: float, confidence: float) -> float:
    """The error rate at which so few mistakes would have only this chance."""
    from scipy.special import betaincinv

    if covered - mistakes <= 1e-9:
        return 1.0
    return float(betaincinv(mistakes + 1, covered - mistakes, 1 - confidence))


def conditions_of(root: Node, path: Path) -> tuple[Condition, ...]:
    """The tests on the way to a node, less the thresholds that a later one tightens."""
    found: dict[object, Condition] = {}
    node = root
    for depth, way in enumerate(path):
        if node.fork is not None:
            split = node.fork.split
            found[(split.feature, way) if len(split.cuts) == 1 else depth] = Condition(split, way)
        node = node.children[way]
    return tuple(found.values())


def first_rule(rules: tuple[Rule, ...], X: Array) -> Array:
    """The index of the first rule that covers each row. The last covers all."""
    chosen, waiting = np.zeros(len(X), dtype=int), np.arange(len(X))
    for index, rule in enumerate(rules):
        covered = rule.covers(X[waiting])
        chosen[waiting[covered]], waiting = index, waiting[~covered]
    return chosen


class RuleSet:
    """The rules of a tree, judged on its training rows."""

    def __init__(self, grower: Grower, root: Node, confidence: float) -> None:
        rows, self._weights = root.training
        self._X, self._y = grower.X[rows], grower.y[rows]
        self._root, self._confidence = root, confidence
        self._rules = [
            self._judged(conditions_of(root, path), int(node.value.argmax()), path)
            for path, node in root.walk()
            if not node.children
        ]
        self._covering = sum(rule.covers(self._X).astype(int) for rule in self._rules)

    def _judged(
        self,
        conditions: tuple[Condition, ...],
        label: int,
        leaf: Path | None,
        covered: Array | None = None,
    ) -> Rule:
        if covered is None:
            covered = Rule(conditions, label, self._root.value, 1.0, leaf).covers(self._X)
        counts = np.bincount(self._y[covered], self._weights[covered], len(self._root.value))
        error = pessimistic_error(counts.sum() - counts[label], counts.sum(), self._confidence)
        return Rule(conditions, label, counts, error, leaf)

    def ordered(self) -> tuple[Rule, ...]:
        """The surest first and without repeats, then a default for the rows that none covers."""
        distinct = {(frozenset(rule.conditions), rule.label): rule for rule in self._rules}
        left = np.asarray(self._covering == 0)
        counts = np.bincount(self._y[left], self._weights[left]) if left.any() else self._root.value
        default = self._judged((), int(counts.argmax()), None, left)
        return (*sorted(distinct.values(), key=lambda rule: round(rule.error, 12)), default)

    def prune(self) -> Iterator[Dropped]:
        """Rule by rule, drop the condition whose loss lowers the pessimistic error most."""
        for index, rule in enumerate(self._rules):
            while len(rule.conditions) > 1:
                fails = np.array([~condition.holds(self._X) for condition in rule.conditions])
                failed = fails.sum(axis=0)
                shorter = [
                    self._judged(
                        rule.conditions[:i] + rule.conditions[i + 1 :],
                        rule.label, rule.leaf, failed == fails[i],
                    )
                    for i in range(len(fails))
                ]  # fmt: skip
                best = int(np.argmin([round(each.error, 12) for each in shorter]))
                if shorter[best].error > rule.error + 1e-12:
                    break
                self._covering = self._covering + (fails[best] & (failed == 1))
                self._rules[index] = shorter[best]
                yield Dropped(rule.conditions[best], rule, shorter[best])
                rule = shorter[best]
