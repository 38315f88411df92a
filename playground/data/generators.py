"""Tables of generated points."""

from dataclasses import replace
from string import ascii_uppercase

from playground.data.dataset import Column, Dataset
from playground.data.input import Origin
from playground.data.recipe import SHAPES, Recipe
from playground.data.streams import stream
from playground.data.truth import ClassTruth, CurveTruth, truth_of
from playground.engine.errors import InputError, unknown
from playground.engine.settings import settings_of


def parse_recipe(text: str) -> Recipe:
    """A recipe from text such as `moons` or `moons:n=2000,noise=0.25`."""
    shape, _, options = text.partition(":")
    values = {}
    for option in filter(None, options.split(",")):
        name, equals, value = (part.strip() for part in option.partition("="))
        if name not in settings_of(Recipe):
            raise unknown("generator option", name, settings_of(Recipe))
        if not equals:
            raise InputError(f"Give {name} a value, as in {shape}:{name}=…")
        values[name] = settings_of(Recipe)[name].check(value)
    return replace(Recipe.of(shape), **values)


def generate(recipe: Recipe, seed: int) -> Dataset:
    truth = truth_of(recipe)
    X, y = truth.sample(recipe.n, stream(seed, "points"))
    if isinstance(truth, CurveTruth):
        columns = [Column("x", X[:, 0]), Column("y", y)]
    else:
        labels = Column("class", y, "category", tuple(ascii_uppercase[: recipe.classes]))
        columns = [Column("x1", X[:, 0]), Column("x2", X[:, 1]), labels]
    return replace(
        Dataset.of(columns, target=columns[-1].name),
        shown=(columns[0].name, columns[1].name),
        origin=Origin("generated", SHAPES[recipe.shape], recipe=recipe),
    )


def true_distribution(data: Dataset) -> ClassTruth | CurveTruth | None:
    """The distribution that these points were drawn from, unless they have been edited since, or
    another column has been made the target."""
    recipe = data.origin.recipe
    has_own_target = data.target in (None, "y", "class")
    return truth_of(recipe) if recipe and has_own_target and not data.origin.edited else None
