"""What live.py compares the window with: a plain pyqtgraph plot, and scikit-learn's refit."""

from time import perf_counter

import numpy as np


def estimator(scene):
    """scikit-learn's model for the same job, unfitted, or None if it has none."""
    if equivalent := scene.demo.equivalent(scene):
        names = {"X": np.array(scene.data.train.X), "y": scene.data.train.y}
        exec(equivalent.code, names)
        return names["model"]
    return alike(scene.algorithm, len(scene.data.train))


def alike(ours, points):
    """With the same settings, for models that differ only by chance or in how ties are broken."""
    from sklearn import cluster, discriminant_analysis, ensemble, linear_model, neighbors, tree
    from sklearn.naive_bayes import GaussianNB

    def members():
        return [(str(index), alike(each, points)) for index, each in enumerate(ours.members)]

    makers = {
        "Perceptron": lambda: linear_model.Perceptron(shuffle=ours.shuffle),
        "LogisticRegression": lambda: linear_model.LogisticRegression(
            C=1 / (2 * points * ours.penalty)
        ),
        "NaiveBayes": GaussianNB,
        "QDA": discriminant_analysis.QuadraticDiscriminantAnalysis,
        "KNN": lambda: neighbors.KNeighborsClassifier(ours.k),
        "CART": lambda: tree.DecisionTreeClassifier(max_depth=ours.max_depth),
        "Bagging": lambda: ensemble.BaggingClassifier(alike(ours.model, points), ours.size),
        "RandomForest": lambda: ensemble.RandomForestClassifier(ours.trees),
        "Voting": lambda: ensemble.VotingClassifier(members(), voting="soft"),
        "Stacking": lambda: ensemble.StackingClassifier(
            members(), alike(ours.meta, points), cv=ours.folds
        ),
        "OnlineKMeans": lambda: cluster.MiniBatchKMeans(
            ours.k, batch_size=1, init_size=points, max_iter=ours.passes, n_init=1,
            max_no_improvement=None, reassignment_ratio=0,
        ),
    }  # fmt: skip
    make = makers.get(type(ours).__name__)
    return make and make()


def baseline(document):
    """scikit-learn refits and predicts a grid, and matplotlib draws it into an existing figure."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    from playground.figure.viewport import grid_points
    from tests.support import drawing

    seen = drawing(document)
    scene, view, kind = seen.scene, seen.view, document.demo.kind
    if kind == "lab" or estimator(scene) is None:
        return None
    X, y = np.array(scene.data.train.X), scene.data.train.y
    figure = Figure(figsize=(10, 8), dpi=100)
    canvas, axes = FigureCanvasAgg(figure), figure.add_subplot()
    xs, ys = np.linspace(view.x0, view.x1, 512), np.linspace(view.y0, view.y1, 512)
    image = axes.imshow(np.zeros((512, 512)), extent=(xs[0], xs[-1], ys[0], ys[-1]), origin="lower")
    (line,) = axes.plot([], [])
    dots = axes.scatter(*scene.data.train.xy.T, c=y)
    image.set_visible(False)
    times = []
    for _ in range(4):
        model, began = estimator(scene), perf_counter()
        model.fit(X) if kind == "clusterer" else model.fit(X, y)
        if kind == "regressor":
            line.set_data(xs, model.predict(xs[:, None]))
        elif hasattr(model, "predict"):
            image.set(data=model.predict(grid_points(xs, ys)).reshape(512, 512), visible=True)
        else:
            dots.set_array(model.labels_)
        dots.set_offsets(scene.data.train.xy)
        canvas.draw()
        times.append(perf_counter() - began)
    return 1000 * float(np.median(times[1:]))


def plain_plot(canvas):
    """A plain pyqtgraph plot of the same image, lines and points."""
    import pyqtgraph as pg
    from PySide6.QtCore import QRectF

    from playground.figure import marks
    from playground.ui.plots.rasters import image_colors

    plot, theme = pg.PlotWidget(background="w"), canvas.theme
    for mark in canvas.plot.marks:
        first = theme.rgb(getattr(mark, "color", "ink")).reshape(-1, 3)
        color = pg.mkColor(*first[0].astype(int).tolist()) if len(first) else "k"
        if isinstance(mark, marks.Regions):
            image = theme.region_colors(mark.slots, mark.shades).astype(np.uint8)[mark.pixels]
            x0, y0, x1, y1 = mark.rect
            rect = QRectF(x0, y0, x1 - x0, y1 - y0)
            plot.addItem(pg.ImageItem(image, axisOrder="row-major", rect=rect))
        elif isinstance(mark, marks.Image):
            x0, y0, x1, y1 = mark.rect
            image, rect = image_colors(mark, canvas.surface), QRectF(x0, y0, x1 - x0, y1 - y0)
            plot.addItem(pg.ImageItem(image, axisOrder="row-major", rect=rect, autoLevels=False))
        elif isinstance(mark, marks.Points) and len(mark.xy):
            size = float(np.median(mark.size))
            plot.addItem(pg.ScatterPlotItem(*mark.xy.T, size=size, brush=color, pen="w"))
        elif isinstance(mark, marks.Lines | marks.Segments):
            lines = isinstance(mark, marks.Lines)
            xy = mark.xy if lines else np.stack([mark.start, mark.end], axis=1).reshape(-1, 2)
            if np.isfinite(xy).any():
                pen = pg.mkPen(color, width=float(np.median(mark.width)))
                connect = "finite" if lines else "pairs"
                plot.addItem(pg.PlotCurveItem(*xy.T, pen=pen, connect=connect, antialias=True))
    view = canvas.frame.view
    plot.setRange(xRange=(view.x0, view.x1), yRange=(view.y0, view.y1), padding=0)
    return plot


def compared_repaints(canvas):
    """Ours over the plain plot's, timed by turns as each paints itself into an image."""
    plot, times = plain_plot(canvas), []
    plot.resize(canvas.size())
    for _ in range(9):
        for widget in (canvas, plot):
            began = perf_counter()
            widget.grab()
            times.append(perf_counter() - began)
    plot.deleteLater()
    ours, plain = np.median(np.reshape(times, (-1, 2))[2:], axis=0)
    return float(ours / plain)
