"""What people use instead, each tuned for one thread, from 8-bit pixels to (label index, angle).

All of them work on 32x32 grey. A label index points into the training set's `names`.
"""

import math
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import cv2
import faiss
import numpy as np
import onnxruntime
import sklearn
from numpy.typing import NDArray
from scipy import linalg
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import NearestNeighbors

from eigenpose.synthetic import jitter, relight

from .data import Photos, Pixels, directions, poses_of

SIDE = 32
_CHUNK = 256  # frames of a batch handled together; more gains nothing and costs memory

type Floats = NDArray[np.float32]
type Answer = tuple[int, float]
type Answers = tuple[NDArray[np.int64], NDArray[np.float64]]

cv2.setNumThreads(1)
faiss.omp_set_num_threads(1)
sklearn.set_config(assume_finite=True, skip_parameter_validation=True)


def shrink(image: NDArray[Any], frames: int = 1, side: int = SIDE) -> Pixels:
    """Area-resample to a grey square. `image` may be several frames, one below the other.

    OpenCV vectorises an exact halving, so halving first beats a single resize.
    """
    if image.ndim == 3:
        image = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    height, width = len(image) // frames, image.shape[1]
    while height != side or width != side:
        halve = height >= 2 * side <= width and not (height | width) & 1
        height, width = (height // 2, width // 2) if halve else (side, side)
        image = cv2.resize(image, (width, height * frames), interpolation=cv2.INTER_AREA)
    return image


def vectors(stack: Pixels) -> Floats:
    """One row of grey levels for each frame."""
    tall = stack.reshape(-1, *stack.shape[2:])
    return shrink(tall, len(stack)).reshape(len(stack), -1).astype(np.float32)


def augmented(photos: Photos, copies: int) -> Pixels:
    """`copies` shrunken rows for each photo: the photo itself, then relit and jittered in turn."""
    rng = np.random.default_rng(0)
    rows = np.empty((len(photos.images), copies, SIDE, SIDE), np.uint8)
    for image, spoiled in zip(photos.images, rows, strict=True):
        spoiled[0] = shrink(image)
        for copy in range(1, copies):
            spoiled[copy] = shrink((relight if copy % 2 else jitter)(image, rng))
    return rows.reshape(-1, SIDE * SIDE)


class Peer(ABC):
    name: str

    @abstractmethod
    def one(self, frame: Pixels) -> Answer: ...

    @abstractmethod
    def many(self, stack: Pixels) -> Answers: ...


class NearestView(Peer):
    """Answers with the label and angle of the training row that is nearest in an eigenspace."""

    def __init__(self, photos: Photos) -> None:
        self.indices, self.angles = photos.indices(photos.names), photos.angles
        # Indexing a list is quicker than indexing two arrays.
        self.answers: list[Answer] = list(
            zip(self.indices.tolist(), self.angles.tolist(), strict=True)
        )

    def many(self, stack: Pixels) -> Answers:
        rows = self.nearest(stack)
        return self.indices[rows], self.angles[rows]

    @abstractmethod
    def nearest(self, stack: Pixels) -> NDArray[np.int64]: ...


class NumpyPca(NearestView):
    """The cheapest thing that people write. Centring and |query|^2 drop out of the comparison."""

    name = "PCA + nearest view (NumPy)"

    def __init__(self, photos: Photos, components: int = 32) -> None:
        super().__init__(photos)
        rows = vectors(photos.images)
        mean = rows.mean(axis=0)
        centred = rows - mean
        eigenvectors = np.linalg.eigh(centred.T @ centred)[1]
        self.basis = np.ascontiguousarray(eigenvectors[:, -components:].T)
        points = self.basis @ centred.T
        self.points = np.ascontiguousarray(points)
        self.offsets = (points**2).sum(axis=0) / 2 + self.basis @ mean @ points

    def one(self, frame: Pixels) -> Answer:
        scores = self.basis.dot(shrink(frame).ravel().astype(np.float32)).dot(self.points)
        scores -= self.offsets
        return self.answers[int(scores.argmax())]

    def nearest(self, stack: Pixels) -> NDArray[np.int64]:
        return np.concatenate([self.search(vectors(chunk)) for chunk in _chunks(stack)])

    def search(self, rows: Floats) -> NDArray[np.int64]:
        scores = rows @ self.basis.T @ self.points
        scores -= self.offsets
        return np.asarray(scores.argmax(axis=1))


class Faiss(NearestView):
    name = "FAISS"

    def __init__(self, photos: Photos, components: int = 32) -> None:
        super().__init__(photos)
        rows = vectors(photos.images)
        self.index: Any = faiss.index_factory(SIDE * SIDE, f"PCA{components},Flat")
        self.index.train(rows)
        self.index.add(rows)
        # Buffers made once let a query skip the checks and allocations of the Python wrapper.
        self.query = np.empty((SIDE, SIDE), np.float32)
        self.distance, self.found = np.empty(1, np.float32), np.empty(1, np.int64)
        pointer = faiss.swig_ptr
        self.arguments = 1, pointer(self.query), 1, pointer(self.distance), pointer(self.found)

    def one(self, frame: Pixels) -> Answer:
        self.query[:] = shrink(frame)
        self.index.search_c(*self.arguments)
        return self.answers[self.found.item()]

    def nearest(self, stack: Pixels) -> NDArray[np.int64]:
        rows = np.concatenate([vectors(chunk) for chunk in _chunks(stack)])
        return np.asarray(self.index.search(rows, 1)[1][:, 0])


class ScikitLearn(NearestView):
    name = "scikit-learn"

    def __init__(self, photos: Photos, components: int = 32) -> None:
        super().__init__(photos)
        rows = vectors(photos.images)
        # `PCA.transform` spends far longer on checking one frame than on projecting it.
        self.basis = np.ascontiguousarray(PCA(components, random_state=0).fit(rows).components_.T)
        self.search = NearestNeighbors(n_neighbors=1, algorithm="brute").fit(rows @ self.basis)

    def one(self, frame: Pixels) -> Answer:
        return self.answers[int(self.nearest(frame[None])[0])]

    def nearest(self, stack: Pixels) -> NDArray[np.int64]:
        points = np.concatenate([vectors(chunk) @ self.basis for chunk in _chunks(stack)])
        return np.asarray(self.search.kneighbors(points, return_distance=False)[:, 0])


class EigenFaces(NearestView):
    """Each view is a class of its own. The recognizer has no batch call."""

    name = "OpenCV EigenFaceRecognizer"

    def __init__(self, photos: Photos, components: int = 32) -> None:
        super().__init__(photos)
        self.recognizer = cv2.face.EigenFaceRecognizer.create(components)
        views = [shrink(image) for image in photos.images]
        self.recognizer.train(views, np.arange(len(views), dtype=np.int32))

    def one(self, frame: Pixels) -> Answer:
        return self.answers[self.recognizer.predict_label(shrink(frame))]

    def nearest(self, stack: Pixels) -> NDArray[np.int64]:
        return np.array([self.recognizer.predict_label(shrink(frame)) for frame in stack])


class KernelRidge:
    """Regresses one object's direction on normalised pixels, with a Gaussian kernel.

    Its width and ridge are those that do best on every fifth photo, when fitted to the others.
    """

    name = "Kernel ridge"

    def __init__(self, photos: Photos, copies: int) -> None:
        self.rows = _normalized(augmented(photos, copies).astype(np.float32))
        targets = directions(photos.angles).repeat(copies, axis=0)
        squares = euclidean_distances(self.rows, squared=True).astype(np.float64)
        held = np.arange(len(squares)) // copies % 5 == 0

        def fitted(gamma: float, ridge: float, rows: NDArray[np.bool_]) -> NDArray[np.float64]:
            kernel = np.exp(-gamma * squares[rows][:, rows]) + ridge * np.eye(rows.sum())
            return linalg.cho_solve(linalg.cho_factor(kernel), targets[rows])

        def miss(choice: tuple[float, float]) -> float:
            found = np.exp(-choice[0] * squares[held][:, ~held]) @ fitted(*choice, ~held)
            found /= np.linalg.norm(found, axis=1, keepdims=True)
            return float(np.linalg.norm(found - targets[held], axis=1).mean())

        grid = [(gamma, ridge) for gamma in (0.3, 1, 2, 4) for ridge in (1e-3, 1e-2, 0.1)]
        self.gamma, ridge = min(grid, key=miss)
        self.weights = fitted(self.gamma, ridge, np.ones_like(held))

    def many(self, stack: Pixels) -> Answers:
        squares = euclidean_distances(_normalized(vectors(stack)), self.rows, squared=True)
        return np.zeros(len(stack), int), poses_of(np.exp(-self.gamma * squares) @ self.weights)


class OnnxCnn(Peer):
    """A network from `bench.cnn`: for each object it gives a score and a direction."""

    name = "Small CNN (ONNX Runtime)"

    def __init__(self, path: Path, objects: int) -> None:
        self.objects = objects
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        # Bound buffers spare a query the conversion of its input and output.
        self.query = np.zeros((1, SIDE * SIDE), np.float32)
        self.output = self.session.run(None, {"pixels": self.query})[0]
        self.binding = self.session.io_binding()
        wrap = onnxruntime.OrtValue.ortvalue_from_numpy
        self.binding.bind_ortvalue_input("pixels", wrap(self.query))
        self.binding.bind_ortvalue_output("answers", wrap(self.output))
        self.scores, self.cosines, self.sines, *_ = self.output.reshape(-1, objects)

    def one(self, frame: Pixels) -> Answer:
        self.query[0] = shrink(frame).ravel()
        self.session.run_with_iobinding(self.binding)
        best = int(self.scores.argmax())
        return best, math.degrees(math.atan2(self.sines[best], self.cosines[best])) % 360

    def many(self, stack: Pixels) -> Answers:
        outputs = [self.session.run(None, {"pixels": vectors(c)})[0] for c in _chunks(stack)]
        parts = np.concatenate(outputs).reshape(len(stack), -1, self.objects)
        best = parts[:, 0].argmax(axis=1)
        return best, poses_of(parts[np.arange(len(stack)), 1:, best])


def _chunks(stack: Pixels) -> list[Pixels]:
    return [stack[start : start + _CHUNK] for start in range(0, len(stack), _CHUNK)]


def _normalized(rows: Floats) -> Floats:
    """Zero mean and unit length, in place."""
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + 1e-6
    return rows
