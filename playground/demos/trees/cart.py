"""CART, for classes and for numbers."""

from dataclasses import replace
from typing import Any

from playground.demos.core.declare import Equivalent, Example, Explanation
from playground.demos.shared.tree_agreement import grows_alike
from playground.demos.trees.base import ClassTreeDemo, TreeDemo
from playground.demos.trees.picture import TreeScene
from playground.engine.trees.cart import CART, RegressionTree


def _equivalent(scene: TreeScene, name: str, **arguments: Any) -> Equivalent | None:
    learner, grower = scene.algorithm, scene.model.grower
    if (
        scene.fit.interventions
        or grower.categorical.any()
        or grower.gaps.any()
        or grower.validates
        or learner.min_gain
        or learner.chance is not None
        or learner.measure == "error"
    ):
        return None
    grown = scene.model
    if learner.pruning != "none":
        grown = replace(learner, pruning="none").fit(grower.X, grower.y)
    if not grows_alike(grown, scene.data):
        return None
    arguments |= {"max_depth": learner.max_depth, "min_samples_leaf": learner.min_leaf}
    arguments |= {"min_samples_split": learner.min_split, "random_state": 0}
    if learner.pruning == "cost-complexity":
        arguments["ccp_alpha"] = learner.alpha * grower.unit
    listed = ", ".join(f"{key}={value!r}" for key, value in arguments.items())
    code = f"from sklearn.tree import {name}\nmodel = {name}({listed})"
    return Equivalent(code)


class CARTDemo(ClassTreeDemo):
    id = "cart"
    title = "CART"
    algorithm = CART
    example = Example("moons:n=200,noise=0.28", test_fraction=0.25)
    explanation = Explanation(
        "CART grows a binary decision tree, in which each leaf predicts its most common class. At "
        "each node it tries every threshold of every feature, and keeps the split that decreases "
        "the impurity most. By default this is the Gini impurity G. It then repeats this in both "
        "branches. Each choice is greedy, so the result may not be the best tree. Cost-complexity "
        "pruning then removes subtrees to minimize R(T) + α|T|.",
        r"G = 1 - \sum_k p_k^2"
        "\n"
        r"\text{gain} = G - \frac{n_L}{n} G_L - \frac{n_R}{n} G_R"
        "\n"
        r"\min_T\; R(T) + \alpha |T|",
        (
            "Drag the handle of the first split. No other threshold has a higher gain.",
            "Raise the depth to 15. Training accuracy reaches 100%, and test accuracy does not.",
            "Choose cost-complexity pruning, or click a node to collapse it. Leaves merge.",
        ),
        symbols={
            "G": "the Gini impurity of the node",
            "pₖ": "the fraction of the node’s rows that are in class k",
            "n": "the number of rows in the node",
            "n_L, n_R": "the numbers of rows in the left and the right branch",
            "G_L, G_R": "the impurities of the two branches",
            "R(T)": "the mean impurity of the leaves of the tree T, weighted by their sizes",
            "|T|": "the number of leaves",
            "α": "the penalty for each leaf",
        },
        also_called=(
            "decision tree",
            "classification tree",
            "Gini impurity",
            "cost-complexity pruning",
        ),
        conventions="A test is x ≤ t, where t lies halfway between two values.",
    )

    def equivalent(self, scene: TreeScene) -> Equivalent | None:
        return _equivalent(scene, "DecisionTreeClassifier", criterion=scene.algorithm.criterion)


class RegressionTreeDemo(TreeDemo):
    id = "regression-tree"
    title = "Regression tree"
    algorithm = RegressionTree
    example = Example("sine:n=80", test_fraction=0.25)
    first_panels = ("gains", "errors", "residuals")
    explanation = Explanation(
        "A regression tree divides the inputs into regions, and each leaf predicts the mean of "
        "its points. The prediction is therefore piecewise constant. The objective is a small sum "
        "of squared errors. The tree grows greedily: at each node it tries every threshold, and "
        "keeps the split that decreases the variance V most. Outside the range of the data the "
        "prediction stays constant, so a tree cannot extrapolate.",
        r"V = \frac{1}{n}\sum_i (y_i - \bar{y})^2"
        "\n"
        r"\text{gain} = V - \frac{n_L}{n} V_L - \frac{n_R}{n} V_R",
        (
            "Rewind and step. Each split divides one constant piece into two.",
            "Raise the depth to 15. Each point gets its own leaf, and only the test error remains.",
            "Drag the handle of a split. No other threshold has a higher gain.",
        ),
        symbols={
            "V": "the variance of y in the node",
            "yᵢ": "the target of point i",
            "ȳ": "the mean of y in the node, which a leaf predicts",
            "n": "the number of rows in the node",
            "n_L, n_R": "the numbers of rows in the left and the right branch",
            "V_L, V_R": "the variances in the two branches",
        },
        also_called=("decision tree", "CART", "variance reduction", "recursive binary splitting"),
    )

    def equivalent(self, scene: TreeScene) -> Equivalent | None:
        return _equivalent(scene, "DecisionTreeRegressor")
