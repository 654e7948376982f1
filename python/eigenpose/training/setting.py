"""What all the objects of a model share, and its sections in the file."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..schema.container import Sections, floats, json_of, json_section
from .arrays import Array
from .fit.blocks import block_rows
from .options import Options
from .prepare.view import View, source_side

_COLORS = (None, "rgb", "bgr")


@dataclass(frozen=True)
class Setting:
    options: Options
    view: View
    basis: Array  # (component, cell)

    def sections(self) -> Sections:
        options, view = self.options, self.view
        head = [
            options.method == "circle",
            view.resolution,
            len(self.basis),
            _COLORS.index(options.color),
            options.false_reject > 0,
        ]
        sections = {
            "HEAD": np.array(head, np.int32),
            "VIEW": floats(*view.region, *view.aspects),
            "MASK": view.mask,
            "BASE": self.basis,
            "USED": np.array([view.used_in_frame, view.used_in_region], np.uint8),
            "OPTS": json_section(options.to_json()),
        }
        return sections | ({"BLOK": block_rows(view)} if options.occlusion else {})

    @staticmethod
    def from_sections(sections: Sections) -> Setting:
        options = Options.from_json(json_of(sections["OPTS"]))
        left, top, right, bottom, narrowest, widest = sections["VIEW"].tolist()
        side = options.resolution
        mask = sections["MASK"].reshape(side, side)
        used = sections["USED"].reshape(2, source_side(side), -1).astype(bool)
        region, aspects = (left, top, right, bottom), (narrowest, widest)
        view = View(side, 3 if options.color else 1, region, aspects, mask, used[0], used[1])
        return Setting(options, view, sections["BASE"].reshape(options.components, -1))
