"""C4.5, and its tree as rules."""

from typing import Any

import numpy as np

from playground.demos.core.declare import Example, Explanation, panel
from playground.demos.core.memos import per_step
from playground.demos.trees import words
from playground.demos.trees.base import ClassTreeDemo
from playground.demos.trees.picture import KEY, TreeScene, classes_of, tree_graph
from playground.engine.trees.c45 import C45
from playground.engine.trees.rules import DecisionRule, RuleSet
from playground.figure.colors import class_color
from playground.figure.panels import Answer, Panel, Table
from playground.figure.text import fixed

COLUMNS = ("if", "then", "right", "error")
WIDTHS = (9, 1.6, 1.3, 1)
LETTER_WIDTH = 5  # pixels, in a table's smallest type
MOST_PREVIEWED = 40  # more rules than a panel shows without scrolling


@per_step
def rules_of(scene: TreeScene) -> tuple[DecisionRule, ...]:
    """The rules that predict, or else those that the tree would become, without a default."""
    model = scene.model
    return (
        model.rules or RuleSet(model.grower, model.root, scene.algorithm.confidence).ordered()[:-1]
    )


def _conditions(scene: TreeScene, rule: DecisionRule) -> str:
    """Up to three, or fewer where they would be cut short. The rest are counted."""
    text = words.conditions_text(scene.data, rule.conditions, 3)
    if "rules" in scene.sizes:
        room = scene.sizes["rules"][0] * WIDTHS[0] / sum(WIDTHS)
        if LETTER_WIDTH * len(text) > room:
            return words.conditions_text(scene.data, rule.conditions, 2)
    return text or "anything else"


class C45Demo(ClassTreeDemo):
    id = "c45"
    title = "C4.5"
    algorithm = C45
    example = Example("penguins", test_fraction=0.25, shown=("flipper_length_mm", "bill_length_mm"))
    first_panels = ("rules", "gains")  # the rules need two places, even where there are only two
    ratios = True
    explanation = Explanation(
        "C4.5 grows a decision tree greedily, like ID3, but it splits a numeric feature at a "
        "threshold. It maximizes the gain ratio: the information gain divided by the split "
        "information S. This penalizes splits with many small branches. A split is allowed only "
        "if its gain reaches the average gain (dashed), and two of its branches reach the minimum "
        "leaf size. Rule post-pruning turns each leaf into a rule. It then removes conditions as "
        "long as the pessimistic estimate of the rule’s error does not rise.",
        r"\text{gain} = H - \sum_v \frac{n_v}{n} H_v"
        "\n"
        r"S = -\sum_v \frac{n_v}{n} \log_2 \frac{n_v}{n}"
        "\n"
        r"\text{gain ratio} = \text{gain} / S",
        (
            "Choose rule post-pruning and step through the end. The rules lose conditions.",
            "Open the tennis table and add an ID column. The minimum leaf size rules it out.",
            "Under More, make a feature missing in Why?. The row goes down several branches.",
        ),
        symbols={
            "H": "the entropy of the node, in bits",
            "Hᵥ": "the entropy of branch v",
            "n": "the number of rows in the node",
            "nᵥ": "the number of rows in branch v",
            "S": "the split information",
        },
        also_called=(
            "decision tree",
            "gain ratio",
            "split information",
            "J48",
            "rule post-pruning",
        ),
        conventions="Entropies are in bits. A threshold lies halfway between two values.",
    )

    @panel("Rules", span=2)
    def rules(self, scene: TreeScene) -> Panel:
        data, classes, rules = scene.data, np.asarray(classes_of(scene)), rules_of(scene)
        rules = rules[:MOST_PREVIEWED] if scene.preview else rules
        cells = tuple(
            (
                _conditions(scene, rule),
                data.classes[classes[rule.label]],
                f"{rule.counts[rule.label]:.0f}/{rule.counts.sum():.0f}",
                fixed(rule.error, 2),
            )
            for rule in rules
        )
        changed = scene.model.dropped.after if scene.model.dropped else None
        fill, alpha = [], []
        for rule in rules:
            fill += ["accent", class_color(data.slots[classes[rule.label]]), "accent", "accent"]
            lit = 0.16 if rule is changed else 0.0
            alpha += [lit, 0.25, lit, lit]
        return Table(
            cells, COLUMNS, fill=tuple(fill), fill_alpha=np.array(alpha), widths=WIDTHS,
            hover=True, title="Rules, by pessimistic error",
        )  # fmt: skip

    def hover(self, scene: TreeScene, key: str, index: int) -> Answer:
        if key != "rules":
            return super().hover(scene, key, index)
        place, train = index // len(COLUMNS), scene.data.train
        rules = rules_of(scene)
        rule, covered = rules[place], rules[place].covers(train.X)
        for other in rules[:-1] if rule.leaf is None else ():
            covered &= ~other.covers(train.X)
        text = words.rule_text(scene.data, np.asarray(classes_of(scene)), rule)
        answer = self.lighting(scene, f"Rule {place + 1}: {text}.", train.ids[covered])
        if rule.leaf is not None and KEY in scene.sizes:
            answer.panels[KEY] = tree_graph(scene, [rule.leaf])
        return answer

    def report(self, scene: TreeScene) -> dict[str, Any]:
        data, classes = scene.data, np.asarray(classes_of(scene))
        rules = [
            {
                "if": [words.condition_text(data, each) for each in rule.conditions],
                "then": data.classes[classes[rule.label]],
                "rows": rule.counts.sum(),
                "pessimistic_error": rule.error,
            }
            for rule in rules_of(scene)
        ]
        return super().report(scene) | {"rules": rules}
