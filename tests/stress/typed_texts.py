"""What people type, rightly or wrongly. The random user types these and the fuzzer damages them."""

VALUES = [
    "0", "1", "2", "3", "5", "-1", "0.5", "1,5", "3/4", "1e9", "1e-9", "", "auto", "x^2", "<b>x",
    "0,0;1,1", "1, 2, 3", "0 0 1 1", "P1, P2", "yes", "8cm", r"$\gamma_1^2$", r"$\frac{1$",
]  # fmt: skip
QUERIES = [
    "0.5", "1, -2", "(3, 7)", "1,5; 2", "x1=0, x2=1e6", "x = 2", "5.1\t3.5\t1.4\t0.2",
    "sunny, cool, high, strong", "",
]  # fmt: skip
TABLES = [
    "1 1 +\n2 1 +\n4 5 -\n5 4 -",
    "A (2, 10), B (2, 5), C (8, 4), D (5, 8)",
    "x;y\n1;2,5\n2;3,5\n3;?\n4;8",
    "2 3 4 10 11 12",
    "0.9+, 0.8−, 0.7+, 0.2−",
    "sky wind play\nsun weak yes\nsun strong no\nrain weak yes\nrain strong no",
    "A B C\n0\n2 0\n5 4 0",
    "T1: milk, bread\nT2: bread\nT3: milk, tea, bread",
    "1 1 a",
]
SLIDE_TEXTS = [
    "# Look\n\n- **Drag** a *point*\n- `k` is $\\frac{1}{2} w_1^2$\n\n$$\\sum_i x_i$$",
    "| a | b |\n|---|---|\n| {train.accuracy:.0%} | {steps} |",
    "There are {rows.train} points, and the margin is {working.margin}. {2.steps} {",
    "steps > 0\nrows.train >= 1",
    "train.accuracy > 2",
    "<b>x</b> [link](other.md) ![picture](x.png)",
]
SEARCHES = [
    "svm degree", "svm confusion", "knn exercise", "entropy", "overfiting", "roc", "k-means wss",
    "learning rate", "tsne", "working", "bayes exercise", "margin", "code", "pruning", "(", "",
]  # fmt: skip
