"""The small convolutional network that a user might train instead, exported to ONNX."""

import json
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from eigenpose.synthetic import OCCLUDERS, Fault, clean, jitter, occlude, relight

from .data import Photos, Pixels, cache_path
from .peers import SIDE, OnnxCnn, augmented

_BATCH = 128
_PEAK_RATE = 3e-3
_ANGLE_WEIGHT = 3.0


class Trained(NamedTuple):
    """The two times are kept apart: making copies is this benchmark's code, and is not tuned."""

    peer: OnnxCnn
    training_seconds: float
    augmenting_seconds: float


def train(
    photos: Photos,
    *,
    occlusion: bool = False,
    copies: int = 128,
    epochs: int = 12,
) -> Trained:
    """Train a network, which takes minutes, or fetch the one cached for these inputs."""
    options = occlusion, copies, epochs
    stem = cache_path("cnn", *photos, options, Path(__file__).read_text())
    model, record = stem.with_suffix(".onnx"), stem.with_suffix(".json")
    if not record.exists():  # written last, so an interrupted run starts again
        faults = [jitter, relight, *map(_hiding, (clean, relight) if occlusion else ())]
        torch.set_num_threads(1)
        start = time.perf_counter()
        rows = augmented(photos, copies, faults)
        middle = time.perf_counter()
        network = _fit(rows, photos, epochs)
        end = time.perf_counter()
        _export(network, model)
        seconds = {"training_seconds": end - middle, "augmenting_seconds": middle - start}
        record.write_text(json.dumps(seconds))
    return Trained(OnnxCnn(model), **json.loads(record.read_text()))


def _hiding(fault: Fault) -> Fault:
    """Follow a fault with an occluder of any kind, over 5% to 40% of the frame."""

    def hidden(image: Pixels, rng: np.random.Generator) -> Pixels:
        occluder = occlude(str(rng.choice(OCCLUDERS)), rng.uniform(0.05, 0.4))
        return occluder(fault(image, rng), rng)

    return hidden


class _Normalize(nn.Module):
    """Rows to images of zero mean and unit variance. `nn.Unflatten` exports four more nodes."""

    def forward(self, rows: Tensor) -> Tensor:
        return nn.functional.layer_norm(rows, [SIDE * SIDE]).reshape(-1, 1, SIDE, SIDE)


def _network(objects: int) -> nn.Module:
    """Rows of grey levels in; all the objects' scores, then cosines, then sines out."""
    layers: list[nn.Module] = [_Normalize()]
    for inputs, outputs in ((1, 16), (16, 32), (32, 64)):
        convolution = nn.Conv2d(inputs, outputs, 3, stride=2, padding=1, bias=False)
        layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU()]
    hidden = nn.Linear(64 * (SIDE // 8) ** 2, 256)
    return nn.Sequential(*layers, nn.Flatten(), hidden, nn.ReLU(), nn.Linear(256, 3 * objects))


def _fit(rows: Pixels, photos: Photos, epochs: int) -> nn.Module:
    """AdamW over one cycle of the learning rate. `rows` holds each photo's copies together."""
    copies = len(rows) // len(photos.labels)
    pixels = torch.from_numpy(rows)
    indices = torch.from_numpy(photos.indices(photos.names).repeat(copies))
    radians = torch.from_numpy(np.radians(photos.angles).repeat(copies)).float()
    directions = torch.stack([radians.cos(), radians.sin()], dim=1)

    torch.manual_seed(0)
    network = _network(len(photos.names))
    shuffles = [torch.randperm(len(rows)) for _ in range(epochs)]
    batches = [batch for shuffle in shuffles for batch in torch.split(shuffle, _BATCH)]
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _PEAK_RATE, len(batches))
    for batch in tqdm(batches, "Training the CNN", leave=False, disable=None):
        loss = _loss(network(pixels[batch].float()), indices[batch], directions[batch])
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        schedule.step()
    return network.eval()


def _loss(outputs: Tensor, indices: Tensor, directions: Tensor) -> Tensor:
    """Cross-entropy, plus the distance of the true object's pair from (cos, sin)."""
    by_object = outputs.view(len(outputs), 3, -1)
    pairs = by_object[torch.arange(len(outputs)), 1:, indices]
    miss = nn.functional.pairwise_distance(pairs, directions).mean()
    return nn.functional.cross_entropy(by_object[:, 0], indices) + _ANGLE_WEIGHT * miss


def _export(network: nn.Module, path: Path) -> None:
    # The tracing exporter is deprecated, but its successor needs another package, onnxscript.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            network,
            (torch.zeros(1, SIDE * SIDE),),
            path,
            input_names=["pixels"],
            output_names=["answers"],
            dynamic_axes={"pixels": {0: "frames"}, "answers": {0: "frames"}},
            dynamo=False,
        )
