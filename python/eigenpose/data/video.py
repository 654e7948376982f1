"""A video's frames, upright and with their times. PyAV is imported only when one is opened."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..schema.limits import MAX_PIXELS
from .frames import Reduced

if TYPE_CHECKING:
    from av import VideoFrame
    from av.container import InputContainer
    from av.video.stream import VideoStream

VIDEO_SUFFIX = re.compile(r"\.(mp4|m4v|mov|avi|mkv|webm|mpe?g|m2?ts|wmv|3gp)", re.IGNORECASE)
# The containers of those suffixes. FFmpeg also knows playlists, which would open other files.
_CONTAINERS = "mov,avi,matroska,mpeg,mpegts,asf"
_LOST_SECONDS = 0.5  # how far the times of intact frames may stray from what the file states


def is_video(path: str | os.PathLike[str]) -> bool:
    return bool(VIDEO_SUFFIX.fullmatch(Path(path).suffix))


def read_video(
    path: str | os.PathLike[str], *, progress: bool = False
) -> Iterator[tuple[float, Reduced]]:
    """Each frame's time in seconds since the first, and its upright RGB pixels at full size."""
    scaler = Scaler()
    for seconds, frame in decode(path, progress=progress):
        yield seconds, scaler.picture(frame)


class Scaler:
    """Converts frames. Setting FFmpeg's scaler up costs more than using it, so keep one a size."""

    def __init__(self) -> None:
        self._reformatter = _pyav().video.reformatter.VideoReformatter()

    def rgb(self, frame: VideoFrame, width: int, height: int) -> NDArray[np.uint8]:
        scaled = self._reformatter.reformat(frame, width, height, "rgb24", interpolation="AREA")
        return np.asarray(scaled.to_ndarray())

    def picture(self, frame: VideoFrame, side: int | None = None) -> Reduced:
        """The frame as a player shows it, with its longer side shrunk to `side` pixels."""
        size = frame.width, frame.height
        share = min(1.0, side / max(size)) if side else 1.0
        pixels = self.rgb(frame, *(max(1, round(length * share)) for length in size))
        quarters = round(frame.rotation / 90)
        upright = np.array(np.rot90(pixels, quarters), order="C")
        return Reduced(upright, size[::-1] if quarters % 2 else size)


def decode(
    path: str | os.PathLike[str], *, progress: bool = False
) -> Iterator[tuple[float, VideoFrame]]:
    """Each frame with its time. Raises ValueError, when it gets there, if the video is damaged."""
    with _opened(path) as (container, stream):
        frames: Iterable[VideoFrame] = container.decode(stream)
        if progress:
            from tqdm import tqdm

            frames = tqdm(frames, f"reading {Path(path).name}", stream.frames or None, leave=False)
        first, seconds, tick = None, 0.0, 1 / float(stream.guessed_rate or 25)
        for frame in frames:
            if frame.is_corrupt:
                raise _damaged(path, f"the frame after {seconds:.2f} s is corrupt")
            if first is None:
                first = frame.time or 0.0
            # AVI stores no times, so its frames may carry none, or those of the decoding order.
            elif frame.time is None or container.format.name == "avi":
                seconds += tick
            elif frame.time - first > seconds:
                seconds = frame.time - first
            elif frame.time - first < seconds - _LOST_SECONDS:
                raise _damaged(path, f"its clock runs backwards at {seconds:.2f} s")
            else:
                continue  # a player shows only one frame for a moment
            yield seconds, frame
        stated = float((stream.duration or 0) * (stream.time_base or 0))
        if not stated and len(container.streams) == 1:  # a sound track may outlast the pictures
            stated = (container.duration or 0) / 1e6 - (first or 0)
        if first is None:
            raise _damaged(path, "it has no frames")
        shown = float((frame.duration or 0) * (frame.time_base or 0))
        if seconds + max(tick, shown) < stated - _LOST_SECONDS:
            raise _damaged(path, f"it ends after {seconds:.1f} of its {stated:.1f} seconds")


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[tuple[InputContainer, VideoStream]]:
    av = _pyav()
    # Opening the file here keeps FFmpeg from reading its name as an address or a pattern.
    with Path(path).open("rb") as file:
        if not file.peek(1):
            raise _damaged(path, "it is empty")
        try:
            with av.open(file, container_options={"format_whitelist": _CONTAINERS}) as container:
                stream = container.streams.best("video")
                if stream is None or stream.codec_context is None:
                    raise _damaged(path, "it has no pictures that FFmpeg can decode")
                if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
                    raise ValueError(f"{path} is too large: the limit is {MAX_PIXELS:,} pixels")
                stream.codec_context.thread_type = "AUTO"
                # By default FFmpeg paints over damage with pieces of other frames.
                stream.codec_context.options = {"err_detect": "explode"}
                yield container, stream
        except av.FFmpegError as error:
            raise _damaged(path, error.strerror) from error


def _damaged(path: str | os.PathLike[str], cause: str) -> ValueError:
    return ValueError(f"{os.fspath(path)} is damaged, or not a video ({cause}); copy it again")


def _pyav() -> Any:
    try:
        import av
    except ImportError:
        raise ImportError(
            "reading a video needs PyAV; install it with: pip install 'eigenpose[video]'"
        ) from None
    return av
