"""A query in plain float64 NumPy: no fixed point, no shortlist and no iteration."""

from typing import NamedTuple

import numpy as np

# Lagrange's cubic through four neighbouring knots, as weights on the powers of u.
_CUBIC = np.linalg.inv(np.vander([-1.5, -0.5, 0.5, 1.5], increasing=True))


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
    sigma: float
    distance: float


def is_packed(entries):
    """Whether (knot, row, column) entries of ROOT have the form that the core stores in less."""
    padding = (0, 0), (0, 0), (0, -entries.shape[-1] % 4)
    fours = np.pad(entries, padding)[..., 8:].astype(np.int16).reshape(-1, 4)
    return np.array_equal(fours[:, :2] << 8, fours[:, 2:])


class Manifold:
    """One object's Gaussians."""

    def __init__(self, sections, index, size):
        self.index = index
        self.period, self.lowest = sections["POSE"].tolist()
        self.limit, self.sigma_scale, self.sigma_floor = sections["LIMS"].tolist()
        self.curves = sections["CURV"].reshape(-1, 4).tolist()
        self.circle = sections["CIRC"].reshape(2, -1) if "CIRC" in sections else None
        self.means = sections["MEAN"].reshape(-1, size).astype(np.float64)
        self.factors = np.zeros((len(self.means), size, size))
        rows, columns = np.tril_indices(size)
        self.factors[:, rows, columns] = sections["ROOT"].reshape(len(self.means), -1)
        self.packed = is_packed(self.factors)
        self.factors *= sections["GAIN"].reshape(-1, size, 1)
        self.log_determinants = -2 * np.log(np.einsum("kii->ki", self.factors)).sum(1)

    def covariances(self):
        return np.linalg.inv(self.factors.swapaxes(1, 2) @ self.factors)

    def best(self, point, angles=None):
        """The best fit at some angles; or at any, by ever finer grids."""
        if angles is None:
            angles = np.arange(0, self.period, 0.25)
            for reach in (0.25, 0.005):
                angles = self.best(point, angles).angle + np.linspace(-reach, reach, 101)
        whitened = np.einsum("kij,kj->ki", self.factors, point - self.means)
        fits, first = [], 0
        for start, step, count, closed in self.curves:
            places = (np.asarray(angles) - start) % self.period / step
            places = places if closed else places[(places >= 1) & (places <= count - 2)]
            if places.size:
                interval = places.astype(int) if closed else np.minimum(places, count - 3) // 1
                knots = first + ((interval[:, None] + np.arange(-1, 3)) % count).astype(int)
                u = places - interval - 0.5
                fits.append(self._best_of(whitened, knots, u, start + step * places, step))
            first += int(count)
        return min(fits)

    def _best_of(self, whitened, knots, u, angles, step):
        weights = np.vander(u, 4, increasing=True) @ _CUBIC
        distances2 = np.sum(np.einsum("ak,aki->ai", weights, whitened[knots]) ** 2, axis=1)
        scores = distances2 + np.sum(weights * self.log_determinants[knots], axis=1)
        at = scores.argmin()
        around = whitened[knots[at]]
        speeds2 = np.sum((around[2:] - around[:2]) ** 2, axis=1) / 4
        spread = step / np.sqrt(np.interp(u[at], [-0.5, 0.5], speeds2))
        surprise = distances2[at] / whitened.shape[1]
        sigma = np.hypot(self.sigma_scale * spread * np.sqrt(surprise), self.sigma_floor)
        angle = (angles[at] - self.lowest) % self.period + self.lowest
        distance = np.sqrt(distances2[at] / self.limit)
        return Fit(scores[at], self.index, angle, sigma, distance)


class Oracle:
    def __init__(self, model):
        shared = model._shared
        _, self.resolution, size, self.colour, _ = shared["HEAD"].tolist()
        self.region = shared["VIEW"][:4].tolist()
        self.mask = shared["MASK"].reshape(self.resolution, -1) > 0
        self.basis = shared["BASE"].reshape(size, -1).astype(np.float64)
        self.manifolds = [Manifold(own, index, size) for index, own in enumerate(model._objects)]

    @property
    def mirrored(self):
        """Whether the eigenimages are even and odd in the turns that the core can exploit."""
        images = self.basis.reshape(len(self.basis), -1, *self.mask.shape)
        row = np.arange(len(images))[:, None, None, None]
        flips = (-1) ** row * images[..., ::-1], (-1) ** (row // 2) * images[..., ::-1, :]
        return all(np.allclose(images, flipped, 0, 1e-6) for flipped in flips)

    @property
    def packed(self):
        return [manifold.packed for manifold in self.manifolds]

    def vectorize(self, image):
        planes = resample(image, 2 * self.resolution, self.region, blue_first=self.colour == 2)
        return normalize(halve(planes[: 3 if self.colour else 1]), self.mask)

    def project(self, image):
        return self.basis @ self.vectorize(image)

    def predict(self, image):
        """The best fit within the angles that were learned, however bad it is."""
        vector, fits = self.vectorize(image), []
        for manifold in self.manifolds:
            angles = None
            if manifold.circle is not None:
                x, y = manifold.circle @ vector
                angles = [np.arctan2(y, x) / (2 * np.pi) * manifold.period]
            fits.append(manifold.best(self.basis @ vector, angles))
        return min(fits)
