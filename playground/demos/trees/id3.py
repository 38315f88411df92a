"""ID3, on Quinlan's days of tennis."""

from playground.demos.core.declare import Example, Explanation
from playground.demos.trees.base import ClassTreeDemo
from playground.engine.trees.id3 import ID3


class ID3Demo(ClassTreeDemo):
    id = "id3"
    title = "ID3"
    algorithm = ID3
    example = Example("tennis", all_features=True)
    explanation = Explanation(
        "A decision tree tests one feature at each node, and each leaf predicts its most common "
        "class. ID3 grows the tree greedily from the root. At each node it chooses the feature "
        "with the highest information gain, which is the decrease in the entropy H. Each value of "
        "that feature gets a branch, and ID3 repeats this in every branch that is not pure. A "
        "numeric feature is first divided into equal bins. Information gain favors features with "
        "many values, even if they are useless.",
        r"H = -\sum_k p_k \log_2 p_k"
        "\n"
        r"\text{gain} = H - \sum_v \frac{n_v}{n} H_v",
        (
            "Click temperature’s bar to split on it first. The tree grows larger.",
            "Add an ID column. Its information gain is all 0.94 bits, but it says nothing about a "
            "new day.",
            "Type ? over a sunny day’s humidity, then point at that row to follow it.",
        ),
        symbols={
            "H": "the entropy of the node, in bits",
            "pₖ": "the fraction of the node’s rows that are in class k",
            "n": "the number of rows in the node",
            "nᵥ": "the number of rows in the branch for value v",
            "Hᵥ": "the entropy of that branch",
        },
        also_called=("decision tree", "information gain", "entropy", "Iterative Dichotomiser"),
        conventions="Entropies are in bits. A number’s range is cut into bins of equal width.",
    )
