"""Voting: four fixed rules, side by side."""

from typing import Any

import numpy as np

from playground.demos.core.declare import Equivalent, Example, Explanation, panel
from playground.demos.core.kinds.canvas import point_size
from playground.demos.core.kinds.kind import judged, scored
from playground.demos.core.layers import Depth, layer
from playground.demos.core.memos import per_step
from playground.demos.core.problem import Rows
from playground.demos.core.scene import Fit, Fitted
from playground.demos.ensembles import base
from playground.demos.ensembles.base import classifies
from playground.demos.ensembles.thumbnails import EnsembleScene
from playground.demos.ensembles.unlike import UnlikeMembersDemo, combination
from playground.demos.ensembles.working import output_names, unlike_working, vote_query
from playground.demos.shared.scoring import error_name, error_text
from playground.engine.base import Array
from playground.engine.ensembles.members import Sample
from playground.engine.ensembles.voting import RULES, Voting
from playground.engine.previews.members import refitted_vote
from playground.figure.edits import SetSettings
from playground.figure.marks import Mark, Points
from playground.figure.panels import Answer, Panel, Table
from playground.figure.text import count, fixed, listing, number
from playground.figure.working import Working

VETO = 1e-9  # a probability that no other member can make up for


@per_step
def _outputs(scene: EnsembleScene, rows: Rows) -> Array:
    return np.array(list(scene.model.each(rows.X)))


def _rule_error(scene: EnsembleScene, rule: str, rows: Rows) -> float:
    return base.combined_error(scene, scene.model.combined(_outputs(scene, rows), rule), rows)


def _vetoed(scene: EnsembleScene, rows: Rows) -> Array:
    """The rows whose own class some member rules out."""
    own = scene.model.classes == rows.y[:, None]
    return np.asarray(((_outputs(scene, rows) < VETO) & own).any(axis=(0, 2)))


def _shows_vetoes(scene: EnsembleScene) -> bool:
    return classifies(scene) and scene.algorithm.rule == "product"


class VotingDemo(UnlikeMembersDemo):
    id = "voting"
    title = "Voting"
    algorithm = Voting
    other_task = (("members", "least-squares,knn-regression,regression-tree"),)
    example = Example("moons:n=240,noise=0.4", test_fraction=0.4)
    first_panels = ("rules", "alone")
    explanation = Explanation(
        "A voting ensemble fits different models separately, each with its own objective, and "
        "combines them by a fixed rule. Majority voting (hard voting) counts their predicted "
        "classes. The sum rule (soft voting) averages their probabilities, with or without "
        "weights. The product rule multiplies the probabilities and normalizes them. Under this "
        "rule, one member that gives a class the probability 0 vetoes it: the class cannot win.",
        r"\text{sum: } P(k) \propto \sum_m w_m P_m(k)"
        "\n"
        r"\text{product: } P(k) \propto \prod_m P_m(k)",
        (
            "Choose the product rule. The tree’s pure leaves veto the true class of the ringed "
            "points.",
            "Use Why? where the members disagree, and compare their probabilities.",
            "Click a thumbnail. That member now sees one feature only.",
        ),
        symbols={
            "P(k)": "the ensemble’s probability of class k",
            "Pₘ(k)": "the probability that member m gives to class k",
            "wₘ": "the weight of member m, which is 1 unless the rule is weighted",
        },
        also_called=(
            "majority vote",
            "hard voting",
            "soft voting",
            "classifier combination",
            "ensemble",
        ),
    )

    def approximate(
        self, fit: Fit[Any], sample: Sample, before: Any, exact: Fitted[Any, Any]
    ) -> Any:
        return refitted_vote(before, sample, fit.rng("fit"))

    @layer("vetoes", Depth.OVER)
    def vetoes(self, scene: EnsembleScene) -> list[Mark]:
        if not _shows_vetoes(scene):
            return []
        found = [(rows, _vetoed(scene, rows)) for rows, _ in scored(scene)]
        xy = np.vstack([rows.xy[mask] for rows, mask in found])
        ids = np.concatenate([rows.ids[mask] for rows, mask in found])
        size = point_size(scene.data) + 9
        return [Points("vetoed", xy, "warn", "ring", size, rows=ids, placed=True, label="vetoed")]

    def working(self, scene: EnsembleScene) -> Working:
        return unlike_working(scene, self.member_name)

    def query_working(self, scene: EnsembleScene, X: Array) -> Working:
        return vote_query(scene, X, self.member_name)

    def caption(self, scene: EnsembleScene) -> str:
        (rows, name), rule, size = judged(scene), scene.algorithm.rule, scene.model.size
        alone = [error_text(error, scene.task) for error in base.member_errors(scene, rows)]
        together = error_text(self.working(scene)["ensemble error"], scene.task)
        text = (
            f"{RULES[rule]} of {count(size, 'member')}: a {name} {error_name(scene.task)} of "
            f"{together}, against {listing(alone, 6)} alone."
        )
        if _shows_vetoes(scene):
            vetoed = sum(int(_vetoed(scene, each).sum()) for each, _ in scored(scene))
            text += f" At {count(vetoed, 'point')}, one member vetoes the right class."
        return text

    def why(self, scene: EnsembleScene, xy: Array) -> Answer:
        answer = super().why(scene, xy)
        working = self.working_at(scene, xy)
        names = output_names(scene)
        outputs = np.column_stack([base.said_by_members(working, name) for name in names])
        rule = scene.model.rule
        if not classifies(scene):
            how = {"majority": "median", "weighted": "weighted mean"}.get(rule, "mean")
            reason = f"That is the {how} of {listing([number(each) for each in outputs[:, 0]], 6)}."
            return base.with_reason(answer, reason)
        column = int(np.argmax([working[name] for name in names]))
        name = base.class_name(scene, column)
        if rule == "majority":
            votes = working["votes"][column]
            return base.with_reason(answer, f"{name} has {votes} of {count(len(outputs), 'vote')}.")
        reason = f"The members give {name} {listing([fixed(p, 2) for p in outputs[:, column]], 6)}."
        for member, banned in np.argwhere(outputs < VETO)[: rule == "product"]:
            reason += f" {self.member_name(scene, member)} vetoes {base.class_name(scene, banned)}."
        return base.with_reason(answer, reason)

    @panel("Rules")
    def rules(self, scene: EnsembleScene) -> Panel:
        """A click chooses one."""
        sets = scored(scene)
        cells = tuple(
            (label, *(error_text(_rule_error(scene, rule, rows), scene.task) for rows, _ in sets))
            for rule, label in RULES.items()
        )
        each = [rule for rule in RULES for _ in cells[0]]
        return Table(
            cells, ("", *(name for _, name in sets)), fill="accent",
            fill_alpha=0.18 * (np.array(each) == scene.algorithm.rule),
            clicks=tuple(SetSettings({"rule": rule}) for rule in each),
            title=f"Each rule’s {error_name(scene.task)}",
        )  # fmt: skip

    @panel("Members alone")
    def alone(self, scene: EnsembleScene) -> Panel:
        sets = scored(scene)
        errors = zip(*(base.member_errors(scene, rows) for rows, _ in sets), strict=True)
        cells = tuple(
            (self.member_name(scene, index), *(error_text(error, scene.task) for error in own))
            for index, own in enumerate(errors)
        )
        header = ("", *(name for _, name in sets))
        return Table(cells, header, title=f"Each member’s {error_name(scene.task)}")

    def equivalent(self, scene: EnsembleScene) -> Equivalent | None:
        """scikit-learn has no product rule."""
        weighted = f"voting='soft', weights={scene.model.weights.tolist()}"
        rules = {"majority": "voting='hard'", "sum": "voting='soft'", "weighted": weighted}
        rule = rules.get(scene.algorithm.rule)
        if rule is None or not classifies(scene):
            return None
        if scene.algorithm.rule != "majority" and base.has_close_call(scene):
            return None
        return combination(scene, "VotingClassifier", rule)

    def report(self, scene: EnsembleScene) -> dict[str, Any]:
        rows = judged(scene)[0]
        return {
            "member_errors": base.member_errors(scene, rows),
            "rule_errors": {rule: _rule_error(scene, rule, rows) for rule in RULES},
        }
