"""The settings from which points are generated."""

from dataclasses import dataclass

from playground.data.limits import MAX_CANVAS_POINTS, MAX_CLASSES
from playground.engine.settings import Settings, setting

CLASS_SHAPES = {
    "blobs": "Blobs",
    "stretched-blobs": "Stretched blobs",
    "moons": "Moons",
    "rings": "Rings",
    "xor": "XOR",
    "spirals": "Spirals",
    "checkerboard": "Checkerboard",
    "uniform": "Uniform",
}
CURVE_SHAPES = {"line": "Line", "sine": "Sine", "step": "Step", "formula": "Your formula"}
SHAPES = CLASS_SHAPES | CURVE_SHAPES

_OF_CLASSES = {"shape": tuple(CLASS_SHAPES)}


@dataclass(frozen=True, kw_only=True)
class Recipe(Settings):
    shape: str = setting("moons", "Shape", "The pattern.", choices=SHAPES, hidden=True)
    formula: str = setting(
        "x^2 - 1", "y = f(x)", "For x from −3 to 3. Use + − * / ^ and sin, exp, abs, log, …",
        max=300, when={"shape": ("formula",)},
    )  # fmt: skip
    n: int = setting(
        200, "Points", "How many points to generate.",
        min=1, max=MAX_CANVAS_POINTS, log=True, slider=(5, 5000),
    )  # fmt: skip
    noise: float = setting(
        0.2, "Noise", "The standard deviation of the Gaussian scatter.",
        min=0, max=10, slider=(0, 2), when={"shape": tuple(set(SHAPES) - {"uniform"})},
    )  # fmt: skip
    classes: int = setting(
        2, "Classes", "How many classes there are.",
        min=1, max=MAX_CLASSES, when=_OF_CLASSES, advanced=True,
    )  # fmt: skip
    balance: float = setting(
        1.0, "Balance", "The size of the last class, as a share of the first.",
        min=0.01, max=1, when=_OF_CLASSES, advanced=True,
    )  # fmt: skip
    label_noise: float = setting(
        0.0, "Label noise", "The chance that a point is given another class.",
        min=0, max=0.5, when=_OF_CLASSES, advanced=True,
    )  # fmt: skip

    @classmethod
    def of(cls, shape: str) -> "Recipe":
        """A shape with the size and noise at which it makes its point."""
        noise = {"blobs": 0.5, "stretched-blobs": 0.4, "rings": 0.15, "line": 0.5}
        noise |= {"xor": 0.1, "spirals": 0.06, "checkerboard": 0.04, "formula": 0.5}
        n = 40 if shape in CURVE_SHAPES else 400 if shape in ("spirals", "checkerboard") else 200
        classes = 3 if shape in ("blobs", "stretched-blobs") else 2
        return cls(shape=shape, n=n, noise=noise.get(shape, 0.2), classes=classes)
