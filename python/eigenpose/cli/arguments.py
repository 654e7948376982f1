"""The commands and their flags."""

from argparse import SUPPRESS, Action, ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from .. import _core
from ..text import printable


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)}; see '{self.prog} --help'\n")


class _Version(Action):
    """Looks the version up only when asked, because that takes longer than `predict` does."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import PackageNotFoundError, version

        try:
            number = version("eigenpose")
        except PackageNotFoundError:
            number = "from a source tree"
        print(f"eigenpose {number} ({_core.simd()})")
        parser.exit()


class _CMakeDir(Action):
    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> NoReturn:
        # Beside the compiled core, which an editable installation keeps apart from the sources.
        print(Path(_core.__file__).resolve().parent / "lib" / "cmake" / "eigenpose")
        parser.exit()


def parser() -> ArgumentParser:
    """Each command is the function of its name in the module that `module` names."""
    main = _Parser(
        prog="eigenpose",
        description="Learn objects from photos at known angles; then say which one a frame "
        "shows, and how it is turned. To try it: eigenpose demo",
    )
    main.add_argument(
        "--version", action=_Version, nargs=0, help="show the version and the instruction set"
    )
    main.add_argument(
        "--cmake-dir", action=_CMakeDir, nargs=0, help="show the folder of the CMake package"
    )
    commands = main.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, module: str, purpose: str, *, model: bool = True) -> ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose)
        added.set_defaults(module=module)
        if model:
            added.add_argument("model", metavar="MODEL", type=Path, help="a model file")
        return added

    demo = command("demo", ".demo", "train and test on rendered objects", model=False)
    _report(demo)
    demo.add_argument("--draw", metavar="FILE.png", type=Path, help="write the picture of a belt")

    train = command("train", ".learning", "learn objects from photos or videos", model=False)
    _photos(train)
    _output(train, required=True)
    _report(train)
    _period(train)
    _options(train)

    predict = command("predict", ".asking", "say which object each image shows, and its angle")
    _frames(predict)
    predict.add_argument(
        "--track", action="store_true", help="follow a video's object: whole turns and speed"
    )
    predict.add_argument(
        "--plot", metavar="FILE.png", type=Path, help="track, and draw angle and speed against time"
    )
    predict.add_argument(
        "--explain",
        metavar="FILE.png",
        type=Path,
        help="say why the first frame that is not ok got its answer, and draw it",
    )

    find = command("find", ".finding", "find every known object in whole frames")
    _frames(find)
    find.add_argument("--draw", metavar="DIR", type=Path, help="write pictures with outlines here")
    limit = find.add_argument_group("limits", argument_default=SUPPRESS).add_argument
    limit(
        "--scale",
        metavar="LEAST,MOST",
        type=_scales,
        help="sizes, where the training photos' is 1; or one size (default: 0.7,1.4)",
    )
    limit("--region", metavar="LEFT,TOP,RIGHT,BOTTOM", type=_numbers(4), help="pixels to search")
    limit("--count", metavar="N", type=int, help="the most objects in a frame")

    evaluate = command("evaluate", ".checking", "measure a model on photos at known angles")
    _photos(evaluate)
    _report(evaluate)

    command("info", ".asking", "show a model's options, and what training found")

    add = command("add", ".learning", "teach a model more objects, without the old photos")
    _photos(add)
    _output(add, required=False)
    _period(add)
    add.add_argument("--mask", metavar="IMAGE", type=Path, help="black around a flat part")

    remove = command("remove", ".learning", "take an object out of a model")
    remove.add_argument("label", metavar="LABEL", help="the object")
    _output(remove, required=False)
    return main


def _frames(command: ArgumentParser) -> None:
    command.add_argument("images", metavar="IMAGE", nargs="+", help="images, videos or folders")
    command.add_argument("--label", help="the object that they show, if you know it")
    command.set_defaults(form="text")
    forms = command.add_mutually_exclusive_group()
    for form, purpose in ("json", "a JSON object for each answer"), ("csv", "a CSV table"):
        forms.add_argument(
            f"--{form}", dest="form", action="store_const", const=form, help=f"print {purpose}"
        )


def _photos(command: ArgumentParser) -> None:
    command.add_argument(
        "photos",
        metavar="PHOTOS",
        type=Path,
        help="a video of a turn, a folder of such videos, a folder of photos named like "
        "bracket_125.png, a folder with a folder for each object, a folder of numbered frames, "
        "or a CSV of file, angle and label",
    )
    command.add_argument(
        "--step", metavar="DEG", type=float, help="the turn from one frame number to the next"
    )
    command.add_argument(
        "--turns", metavar="N", type=float, help="how many turns a video shows, if it is in doubt"
    )
    command.add_argument(
        "--label", help="a name for the only object in PHOTOS, or which of several to take"
    )


def _output(command: ArgumentParser, *, required: bool) -> None:
    purpose = "the model file to write" + " (default: replace MODEL)" * (not required)
    command.add_argument(
        "-o", "--output", metavar="FILE", type=Path, required=required, help=purpose
    )


def _report(command: ArgumentParser) -> None:
    command.add_argument(
        "--report", metavar="FILE.html", type=Path, help="also write a page of plots"
    )


def _period(command: ArgumentParser) -> None:
    command.add_argument(
        "--period",
        metavar="[LABEL=]DEG",
        type=_assignment,
        action="append",
        default=[],
        help="360/k under k-fold symmetry, for all objects or one; repeatable (default: found)",
    )


def _options(command: ArgumentParser) -> None:
    """Flags that are left out are not passed, so the defaults are those of `train` itself."""
    add = command.add_argument_group("training options", argument_default=SUPPRESS).add_argument
    add("--method", help="pi (default), ci, cc, pe or circle")
    add("--components", metavar="N", type=int, help="eigenimages in the basis")
    add("--resolution", metavar="N", type=int, help="cells along each side of the shrunken image")
    add("--epsilon", metavar="E", type=float, help="the residual that a circle map must meet")
    add(
        "--augment",
        metavar="SPEC",
        type=_augment,
        help="how far frames may stray, like shift=0.03,roll=4,scale=0.05,blur=0,light=0.3; "
        "or paper, or none",
    )
    add(
        "--false-reject",
        metavar="SHARE",
        type=float,
        help="the share of known frames that may come out unknown; 0 forces a choice",
    )
    add("--mask", metavar="IMAGE", type=Path, help="an image that is black over what to leave out")
    add(
        "--color",
        nargs="?",
        const="rgb",
        choices=["rgb", "bgr"],
        help="use colour; give bgr if a program will pass the model OpenCV's arrays",
    )
    add("--flat", action="store_true", help="learn flat parts, each from one image named after it")
    add("--backdrop", metavar="IMAGE", type=Path, help="a photo of the station with no object")
    add("--origin", metavar="X,Y", type=_numbers(2), help="the pixel that results' x and y follow")
    add("--occlusion", action="store_true", help="also answer when an object is partly hidden")


def _assignment(text: str) -> tuple[str, float]:
    """NAME=NUMBER, or a bare number with an empty name. A label may itself hold '='."""
    name, _, number = text.rpartition("=")
    try:
        return name, float(number)
    except ValueError:
        raise ArgumentTypeError(f"{number!r} is not a number") from None


def _numbers(count: int) -> Callable[[str], tuple[float, ...]]:
    def parsed(text: str) -> tuple[float, ...]:
        with suppress(ValueError):
            if len(numbers := tuple(map(float, text.split(",")))) == count:
                return numbers
        raise ArgumentTypeError(f"{text!r} is not {count} numbers with commas between them")

    return parsed


def _scales(text: str) -> tuple[float, ...]:
    return _numbers(2)(text if "," in text else f"{text},{text}")


def _augment(text: str) -> str | dict[str, float]:
    if "=" not in text:
        return text
    from dataclasses import fields

    from ..training.degradations import Augment

    names = [field.name for field in fields(Augment)]
    ranges = {name.strip(): number for name, number in map(_assignment, text.split(","))}
    if strays := [name for name in ranges if name not in names]:
        raise ArgumentTypeError(f"{strays[0]!r} is not one of {', '.join(names)}")
    return ranges
