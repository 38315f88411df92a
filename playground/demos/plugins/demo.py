"""A plug-in's place in the catalog. Its code runs only when its algorithm takes a step."""

from dataclasses import field, make_dataclass
from pathlib import Path
from typing import Any

from playground.demos.catalog import DEMOS, PLUGIN
from playground.demos.core.declare import Explanation
from playground.demos.core.demo import Demo
from playground.demos.core.kinds import KINDS
from playground.demos.core.scene import AnyScene
from playground.demos.plugins.source import Plugin, unfitted
from playground.engine.plugin_adapter import PluginAlgorithm, PluginModel
from playground.figure.text import count

TRIES = (
    "Change the file and save it. The picture follows.",
    "Choose Evaluate > Compare with, to hold it against another method.",
    "Open Cross-validation, and choose it as the model.",
)


class PluginDemo(Demo[PluginAlgorithm, PluginModel]):
    def __init__(self, plugin: Plugin) -> None:
        self.plugin, self.id, self.title = plugin, plugin.id, plugin.title
        self.example = KINDS[plugin.task].example
        about = f"{plugin.about} From {Path(plugin.file).name}."
        self.explanation = Explanation(about.strip(), "", TRIES)

        def made(algorithm: PluginAlgorithm) -> Any:
            values = {name: getattr(algorithm, s.name) for name, s in plugin.settings.items()}
            return unfitted(plugin, values)

        fields: list[Any] = [("learns", Any, plugin.task), ("file", str, plugin.file)]
        for each in plugin.settings.values():
            fields.append((each.name, Any, field(default=each.default, metadata={"setting": each})))
        self.algorithm = make_dataclass(
            "Own",
            fields,
            bases=(PluginAlgorithm,),
            namespace={"unfitted": made},
            frozen=True,
            kw_only=True,
        )

    def caption(self, scene: AnyScene) -> str:
        fitted = f"{self.title}, fitted to {count(len(scene.data.train), 'point')}."
        return str(scene.model.caption or fitted)


def loaded() -> tuple[Plugin, ...]:
    added = (demo for name, demo in DEMOS.items() if name.startswith(PLUGIN))
    return tuple(demo.plugin for demo in added if isinstance(demo, PluginDemo))


def register(*plugins: Plugin) -> bool:
    """Whether any of them is new or has changed."""
    changed = [plugin for plugin in plugins if plugin not in loaded()]
    DEMOS.update({plugin.id: PluginDemo(plugin) for plugin in changed})
    return bool(changed)
