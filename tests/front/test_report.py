import base64
import io
from html.parser import HTMLParser

import matplotlib
import numpy as np
import pytest
from PIL import Image

import eigenpose
from eigenpose.report import geometry, write_report
from eigenpose.synthetic import turntable

LABELS = ['<b x="1">', "$\\x$ 部品", "_a", "=1+1"]
TURN = np.arange(0, 360, 15)


class Page(HTMLParser):
    """The parts of a report, as a browser would read them."""

    def __init__(self, path):
        super().__init__()
        self.text, self.rows, self.pictures, self.attributes = "", [], {}, set()
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.attributes |= set(attributes)
        if tag == "tr":
            self.rows.append([])
        if tag == "img":
            data = base64.b64decode(attributes["src"].removeprefix("data:image/png;base64,"))
            self.pictures[attributes["alt"]] = Image.open(io.BytesIO(data))

    def handle_data(self, data):
        self.text += data
        if self.lasttag in ("td", "th") and data.strip():
            self.rows[-1].append(data)


def render(seed, angles=TURN, **options):
    return turntable([seed], angles, size=64, **options)[0]


@pytest.fixture
def report(tmp_path):
    def write(model, images, angles, labels=None, **options):
        found = eigenpose.evaluate(model, images, angles, labels)
        write_report(tmp_path / "report.html", model, found, images, **options)
        return Page(tmp_path / "report.html")

    return write


@pytest.fixture(scope="module")
def photos():
    images, angles, _ = turntable(range(4), TURN, size=64)
    return images, angles, [label for label in LABELS for _ in TURN]


@pytest.fixture(scope="module")
def model(photos):
    return eigenpose.train(*photos, augment="none")


def test_labels_stay_text_and_the_page_loads_nothing(report, model, photos, tmp_path):
    page = report(model, *photos)
    assert [row[:3] for row in page.rows[1:]] == [[label, "24", "100.0%"] for label in LABELS]
    assert "x" not in page.attributes
    assert {f"Errors of {label}" for label in LABELS} <= set(page.pictures)
    assert {"The manifolds", "Histogram of distances", "Eigenimage 16"} <= set(page.pictures)
    source = (tmp_path / "report.html").read_text("utf-8")
    assert not any(word in source for word in ("://", "<script", "url(", "@import"))
    assert "training photos" not in page.text


def test_a_training_report_says_so_and_shows_held_out_errors(report, model, photos):
    page = report(model, *photos, training=True)
    assert "These frames are the training photos." in page.text
    column = page.rows[0].index("held-out")
    held_out = [f"{entry.error:.2f}" for entry in model.summary().objects]
    assert [row[column] for row in page.rows[1:]] == held_out


def test_mistakes_are_listed_with_their_frames(report, model):
    images = render(2, [10, 20, 30]) + render(3, [40]) + render(9, [0, 90])
    page = report(model, images, [10, 20, 130, 40, 0, 90], ["_a"] * 5 + ["stranger"])
    assert ["_a", "=1+1", "1", "20.0%", "1"] in page.rows
    assert "Wrong object or pose: 2 of 2" in page.text
    assert "Known, but refused: 1 of 1" in page.text
    assert "strangers, refused: 1" in page.text
    shown = [name for name in page.pictures if name.startswith("images")]
    assert shown[:3] == ["images[3]", "images[2]", "images[4]"]
    assert np.array_equal(page.pictures["images[3]"], images[3])


def test_strangers_and_blank_frames_alone_make_a_page(report, model):
    page = report(model, [*render(9, [0]), np.zeros((64, 64))], [0, 0], ["x", "x"])
    assert "No frame shows an object of the model" in page.text
    assert "strangers, refused: 2" in page.text


def test_thumbnails_show_deep_bgr_frames_in_their_own_colours(report):
    rgb = render(0, color=True)
    bgr = [frame[..., ::-1].astype(np.uint16) * 16 for frame in rgb]
    mask = np.ones((64, 64))
    mask[:16, :16] = 0
    page = report(
        eigenpose.train(bgr, TURN, color="bgr", mask=mask, augment="none"), bgr[:1], TURN[:1]
    )
    stretched = rgb[0] * (255 / rgb[0].max())
    assert np.abs(np.asarray(page.pictures["images[0]"]) - stretched).max() <= 1
    assert page.pictures["Eigenimage 1"].size == (16, 48)


def test_a_manifold_passes_through_its_photos_and_ends_where_they_do():
    arc = np.arange(30, 121, 10)
    images = render(0, arc)
    model = eigenpose.train(images, arc, augment="none")
    (trace,) = geometry.manifold(model, "object")
    assert 360 * trace.phases[[0, -1]] == pytest.approx([30, 120], abs=0.01)
    ends = np.array([model.project(images[i])[:3] for i in (0, -1)])
    assert trace.points[[0, -1]] == pytest.approx(ends, abs=0.02)


def test_the_circle_is_the_one_that_gives_the_answers(report):
    model = eigenpose.train(render(0), TURN, method="circle", augment="none")
    images = render(0, TURN + 7)
    x, y = geometry.on_circle(model, "object", images).T
    assert np.degrees(np.arctan2(y, x)) % 360 == pytest.approx(
        model.predict_batch(images).angle, abs=0.05
    )
    assert np.hypot(x, y) == pytest.approx(1, abs=0.2)
    assert "circle map" in report(model, images, TURN + 7).text


def test_matplotlib_settings_neither_matter_nor_change(report, model, photos):
    with matplotlib.rc_context({"figure.facecolor": "black", "text.usetex": True}):
        page = report(model, photos[0][:2], TURN[:2], LABELS[:1] * 2)
        assert matplotlib.rcParams["figure.facecolor"] == "black"
    assert page.pictures["The manifolds"].convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_other_images_than_those_evaluated_are_refused(model, photos, tmp_path):
    with pytest.raises(ValueError, match="3 images but 96 frames"):
        write_report(tmp_path / "r.html", model, eigenpose.evaluate(model, *photos), photos[0][:3])


def test_outlines_are_drawn_on_each_objects_frames(report, model, photos):
    page = report(model, *(part[:24] for part in photos))
    shot = np.asarray(page.pictures[f"Outlines of {LABELS[0]}"].convert("RGB"), int)[:, :128]
    line, body = np.argwhere(np.ptp(shot, axis=2) > 60), 2 * np.argwhere(photos[0][0] > 10)
    assert (*line.min(0), *line.max(0)) == pytest.approx((*body.min(0), *body.max(0)), abs=5)
    assert "Error and coverage" not in page.text


def test_two_angles_get_maps_of_error_and_coverage(report, tilted):
    (surface,) = geometry.surfaces(tilted, "object")
    learned = (surface.tilts > 19.9) & (surface.tilts < 50.1)
    assert (surface.outside[learned] <= 0).all()
    assert (surface.outside[[0, -1]] > 0).all()
    assert 0 < np.median(surface.error[learned]) < 3
    images = render(0, [10], tilt=40) + render(0, [50], tilt=85)
    page = report(tilted, images, [(10, 40), (50, 85)])
    assert {"Maps of object", "Outlines of object"} <= set(page.pictures)
    assert "degrees of arc" in page.text


def test_an_object_that_is_never_named_is_outlined_where_it_should_be(report, model):
    page = report(model, render(9, [0]), [-30], ["_a"])
    red, green, _ = np.asarray(page.pictures["Outlines of _a"].convert("RGB"), int).T
    assert (red - green > 100).sum() > 100
