"""A lesson, or one step of a lesson."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from msgspec import structs

from ..model.fit import Need
from ..model.fitting import as_if_measured
from ..results.analysis import analyse
from ..views.options import Option
from ..views.scene import Offer, Scene
from .sheet import Sheet


@dataclass(frozen=True)
class Lesson:
    title: str
    sheet: Callable[[Scene], Sheet]
    options: tuple[Offer, ...] = ()
    needs: Need = "model"

    def draw(self, scene: Scene) -> Sheet:
        """A lesson works by hand from the table, so it cannot allow for cells that were filled."""
        scene.fit.require(self.needs)
        if scene.fit.moments:
            fit, analysis = as_if_measured(scene.fit), scene.analysis
            count = min(analysis.n_components, fit.model.rank)
            settings = structs.replace(analysis.settings, components=count)
            scene = replace(scene, analysis=analyse(fit, settings))
        return self.sheet(scene)

    def offered(self, scene: Scene) -> list[Option]:
        return scene.offered(self.options) if scene.fit.has(self.needs) else []
