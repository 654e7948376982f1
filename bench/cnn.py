"""The small convolutional network that a user might train instead, exported to ONNX."""

import json
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from tqdm import tqdm

from .data import Photos, Pixels, cache_path, directions
from .peers import SIDE, OnnxCnn, augmented
from .settings import sized

_BATCH = 128
_PEAK_RATE = 3e-3
_ANGLE_WEIGHT = 3.0


class Trained(NamedTuple):
    peer: OnnxCnn
    seconds: float  # without making the copies, which is this benchmark's code, and is not tuned


def train(photos: Photos) -> Trained:
    """Train a network, which takes minutes, or fetch the one cached for these inputs."""
    copies, steps = sized(64, 2), sized(5000, 10)
    stem = cache_path("cnn", *photos, copies, steps, Path(__file__).read_text())
    model, record = stem.with_suffix(".onnx"), stem.with_suffix(".json")
    if not record.exists():  # written last, so an interrupted run starts again
        torch.set_num_threads(1)
        rows = augmented(photos, copies)
        start = time.perf_counter()
        network = _fit(rows, photos, steps)
        seconds = time.perf_counter() - start
        _export(network, model)
        record.write_text(json.dumps(seconds))
    return Trained(OnnxCnn(model, len(photos.names)), json.loads(record.read_text()))


class _Normalize(nn.Module):
    """Rows to images of zero mean and unit variance. `nn.Unflatten` exports four more nodes."""

    def forward(self, rows: Tensor) -> Tensor:
        return nn.functional.layer_norm(rows, [SIDE * SIDE]).reshape(-1, 1, SIDE, SIDE)


def _network(width: int) -> nn.Module:
    """Rows of grey levels in; all the objects' scores, then each part of their directions out."""
    layers: list[nn.Module] = [_Normalize()]
    for inputs, outputs in ((1, 16), (16, 32), (32, 64)):
        convolution = nn.Conv2d(inputs, outputs, 3, stride=2, padding=1, bias=False)
        layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU()]
    hidden = nn.Linear(64 * (SIDE // 8) ** 2, 256)
    return nn.Sequential(*layers, nn.Flatten(), hidden, nn.ReLU(), nn.Linear(256, width))


def _fit(rows: Pixels, photos: Photos, steps: int) -> nn.Module:
    """AdamW over one cycle of the learning rate. `rows` holds each photo's copies together."""
    copies = len(rows) // len(photos.labels)
    pixels = torch.from_numpy(rows)
    indices = torch.from_numpy(photos.indices(photos.names).repeat(copies))
    targets = torch.from_numpy(directions(photos.angles).repeat(copies, axis=0)).float()

    torch.manual_seed(0)
    network = _network(len(photos.names) * (1 + targets.shape[1]))
    shuffles = [torch.randperm(len(rows)) for _ in range(steps * _BATCH // len(rows) + 1)]
    batches = torch.split(torch.cat(shuffles), _BATCH)[:steps]
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _PEAK_RATE, len(batches))
    for batch in tqdm(batches, "Training the CNN", leave=False, disable=None):
        loss = _loss(network(pixels[batch].float()), indices[batch], targets[batch])
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        schedule.step()
    return network.eval()


def _loss(outputs: Tensor, indices: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy, plus the distance of the true object's direction from its target."""
    by_object = outputs.view(len(outputs), 1 + targets.shape[1], -1)
    found = by_object[torch.arange(len(outputs)), 1:, indices]
    miss = nn.functional.pairwise_distance(found, targets).mean()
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
