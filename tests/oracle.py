"""A query in plain float64 NumPy: no fixed point, no shortlist and no second look."""

from typing import NamedTuple

import numpy as np

# Lagrange's cubic through four neighbouring knots, as weights on the powers of a position.
_CUBIC = np.linalg.inv(np.vander([-1, 0, 1, 2], increasing=True))


def _overlaps(start, end, side, pixels):
    """(cell, pixel): the share of each cell that each pixel covers."""
    edges, pixel = np.linspace(start * pixels, end * pixels, side + 1)[:, None], np.arange(pixels)
    shared = np.minimum(edges[1:], pixel + 1) - np.maximum(edges[:-1], pixel)
    return shared.clip(min=0) / (edges[1] - edges[0])


def resample(image, side, region=(0, 0, 1, 1), blue_first=False):
    """Grey and two chroma planes, each the mean of the pixels under a cell."""
    pixels = np.atleast_3d(image).astype(np.float64).transpose(2, 0, 1)
    left, top, right, bottom = region
    down = _overlaps(top, bottom, side, image.shape[0])
    across = _overlaps(left, right, side, image.shape[1])
    order = [0, 0, 0] if len(pixels) < 3 else [2, 1, 0] if blue_first else [0, 1, 2]
    red, green, blue = (down @ pixels[:3] @ across.T)[order]
    return np.array([(red + 2 * green + blue) / 4, (red - blue) / 2, (2 * green - red - blue) / 4])


def halve(planes):
    """Filter with [1 3 3 1] / 8, repeating the edges, and keep every second cell."""
    for _ in range(2):
        padded = np.pad(planes, ((0, 0), (0, 0), (1, 1)), mode="edge")
        a, b, c, d = (padded[..., i : i + planes.shape[2] : 2] for i in range(4))
        planes = ((a + 3 * b + 3 * c + d) / 8).swapaxes(1, 2)
    return planes


def normalize(planes, mask):
    centred = planes.copy()
    centred[0] -= planes[0][mask].mean()
    vector = (centred * mask).ravel()
    return vector / np.linalg.norm(vector)


class Fit(NamedTuple):
    score: float
    index: int
    angle: float
    tilt: float
    sigma: float
    distance: float
    x: float
    y: float
    scale: float
    roll: float


def _ends(axis):
    """The first and last position that was learned, in knots."""
    return (0, axis.knots) if axis.closed else (1, axis.knots - 2) if axis.knots > 1 else (0, 0)


def _cubic(axis, positions):
    """(position, knot): the weights of the cubic through the four nearest knots."""
    if axis.knots == 1:
        return np.ones((len(positions), 1))
    intervals = np.minimum(positions.astype(int), _ends(axis)[1] - 1)
    weights = np.zeros((len(positions), axis.knots))
    knots = (intervals[:, None] + np.arange(-1, 3)) % axis.knots
    np.put_along_axis(weights, knots, np.vander(positions - intervals, 4, True) @ _CUBIC, 1)
    return weights


def _linear(axis, position, count=None):
    """The weights of the knots, or of `count` items that are spread from end to end."""
    low, high = _ends(axis)
    items = np.linspace(low, high, count, not axis.closed) if count else np.arange(axis.knots)
    period = axis.knots if axis.closed else None
    return np.array([np.interp(position, items, one, period=period) for one in np.eye(len(items))])


def _crossings(sheet, estimates):
    """Every (turn, tilt) at which all the (axis, tilt, turn) estimates fall through zero."""

    def on_grid(turns, tilts):
        return _cubic(sheet.tilt, tilts) @ estimates @ _cubic(sheet.turn, turns).T

    def zoomed(at):
        for reach in 0.25 ** np.arange(1, 8):
            near = [
                (middle + np.linspace(-reach, reach, 17)).clip(*_ends(axis))
                for axis, middle in zip(sheet, at, strict=True)
            ]
            squares = np.sum(on_grid(*near) ** 2, axis=0)
            row, column = np.unravel_index(squares.argmin(), squares.shape)
            at = near[0][column], near[1][row]
        return at, squares.min()

    turns, tilts = (np.arange(low, high + 0.1, 0.25) for low, high in map(_ends, sheet))
    e = on_grid(turns, tilts)
    falls = (e[0, :, :-1] >= 0) & (e[0, :, 1:] <= 0)
    if len(e) == 2:
        falls &= np.abs(e[1, :, 1:]) < 0.5
    found = [zoomed((turns[column], tilts[row])) for row, column in np.argwhere(falls)]
    return [at for at, square in found if square < 1e-6]


class Manifold:
    """One object's Gaussians."""

    def __init__(self, own, index, region):
        self.own, self.index, self.region = own, index, np.reshape(region, (2, 2))
        self.circle, self.tables = own.circle, own.manifold
        self.means = self.tables.means.astype(np.float64)
        count, size = self.tables.gains.shape
        self.factors = np.zeros((count, size, size))
        rows, columns = np.tril_indices(size)
        self.factors[:, rows, columns] = self.tables.roots
        self.factors *= self.tables.gains[..., None]
        self.log_determinants = -2 * np.log(np.einsum("kii->ki", self.factors)).sum(1)

    def covariances(self):
        return np.linalg.inv(self.factors.swapaxes(1, 2) @ self.factors)

    def fits(self, point, shape, angle=None):
        """At one angle, or wherever the estimates cross zero. `shape` is the frame's."""
        estimates = np.einsum("kai,ki->ak", self.tables.estimators, point - self.means)
        for which, sheet in enumerate(self.own.sheets):
            if angle is None:
                own = estimates[:, self._share(which, "knots")]
                places = _crossings(sheet, own.reshape(len(own), sheet.tilt.knots, -1))
            else:
                places = [((angle - sheet.turn.start) % self.own.period / sheet.turn.step, 0.0)]
            for at in places:
                yield self._fit(point, shape, which, at)

    def _share(self, which, items):
        """One sheet's part of the object's knots, covariances or placements."""
        sizes = [getattr(turn, items) * getattr(tilt, items) for turn, tilt in self.own.sheets]
        return slice(sum(sizes[:which]), sum(sizes[: which + 1]))

    def _fit(self, point, shape, which, at):
        own, (turn, tilt) = self.own, self.own.sheets[which]
        knots = self._share(which, "knots")

        def blend(items):
            across = _linear(turn, at[0], getattr(turn, items))
            return np.kron(_linear(tilt, at[1], getattr(tilt, items)), across)

        weights = np.kron(_cubic(tilt, np.array(at[1:]))[0], _cubic(turn, np.array(at[:1]))[0])
        residual = (point - weights @ self.means[knots])[: self.factors.shape[1]]
        covariances, weights = self._share(which, "covariances"), blend("covariances")
        misfit = weights @ np.sum((self.factors[covariances] @ residual) ** 2, axis=1)
        score = misfit + weights @ self.log_determinants[covariances]

        weights = np.kron(_linear(tilt, at[1]), _linear(turn, at[0]))
        spread, floor, outside = weights @ self.tables.errors[knots]
        sigma = np.hypot(own.limits.sigma_scale * spread * np.sqrt(misfit / len(residual)), floor)
        placement = self.tables.placements[self._share(which, "placements")]
        moves = placement[blend("placements").argmax()] @ np.append(residual, 1)
        edge = 0.0
        if not turn.closed and own.limits.clear < 1:
            edge = np.clip(1 - min(at[0] - 1, turn.knots - 2 - at[0]) * turn.step / 10, 0, 1)
        if tilt.knots > 1 and own.limits.clear < 1:
            edge = max(edge, np.clip(1 + outside / 10, 0, 1))
        return Fit(
            score,
            self.index,
            (turn.start + turn.step * at[0] - own.lowest) % own.period + own.lowest,
            tilt.start + tilt.step * at[1] if tilt.knots > 1 else np.nan,
            min(sigma, own.period / np.sqrt(12)),
            np.sqrt(misfit / own.limits.limit) * (1 + 0.3 * edge),
            *self._placed(moves, shape),
        )

    def _placed(self, moves, shape):
        """x, y, scale and roll, for an origin that does not turn with the object."""
        own, (right, down, roll, log_scale) = self.own, moves
        corner, opposite = self.region * own.size
        centre = (corner + opposite) / 2
        arm = complex(*(own.origin - centre)) * np.exp(log_scale - 1j * roll)
        origin = centre + (arm.real, arm.imag) + (opposite - corner) * (right, down)
        x, y = origin * shape[1::-1] / own.size - 0.5
        x, y, roll, scale = np.where(own.reach, [x, y, roll, np.exp(log_scale)], np.nan)
        return x, y, scale, 0 if own.in_plane else np.degrees(roll)


class Oracle:
    def __init__(self, model):
        self.space = space = model._contents.eigenspace
        self.mask, self.basis = space.mask > 0, space.eigenimages.astype(np.float64)
        objects = enumerate(model._contents.objects)
        self.manifolds = [Manifold(own, index, space.region) for index, own in objects]

    @property
    def mirrored(self):
        """Whether the eigenimages are even and odd in the turns that the core can exploit."""
        images = self.basis.reshape(len(self.basis), -1, *self.mask.shape)
        row = np.arange(len(images))[:, None, None, None]
        flips = (-1) ** row * images[..., ::-1], (-1) ** (row // 2) * images[..., ::-1, :]
        found = all(np.allclose(images, flipped, 0, 1e-6) for flipped in flips)
        assert found == self.space.mirrored, "the model says otherwise"
        return found

    def vectorize(self, image):
        color = self.space.color
        planes = resample(image, 2 * len(self.mask), self.space.region, blue_first=color == "bgr")
        return normalize(halve(planes[: 3 if color else 1]), self.mask)

    def project(self, image):
        return self.basis @ self.vectorize(image)

    def predict(self, image):
        """The best fit within the poses that were learned, however bad it is."""
        vector, fits = self.vectorize(image), []
        for manifold in self.manifolds:
            angle = None
            if manifold.circle is not None:
                x, y = manifold.circle @ vector
                angle = np.arctan2(y, x) / (2 * np.pi) * manifold.own.period
            fits += manifold.fits(self.basis @ vector, image.shape, angle)
        return min(fits)
