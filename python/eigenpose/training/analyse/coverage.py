"""Whether an object's poses are enough to learn from."""

import numpy as np

from ..interpolate.curves import MIN_ANGLES, count_distinct
from ..interpolate.surfaces import check_spread
from ..prepare.photos import Series


def check_coverage(series: Series, method: str) -> None:
    if not np.isnan(series.poses[0, 1]):
        if method == "circle":
            raise ValueError(
                f"{series.label!r} has two angles, but a circle map gives only one; use method='pi'"
            )
        check_spread(series.label, series.poses)
        return
    distinct = count_distinct(series.poses[:, 0], series.period or 360)
    if distinct < (MIN_ANGLES if series.period in (None, 360) else 3):
        raise ValueError(
            f"{series.label!r} has photos at only {distinct} different angles; at least "
            f"{MIN_ANGLES} are needed, and 24 or more around a full turn work best. A flat part "
            "needs only one, with flat=True (--flat)"
        )
