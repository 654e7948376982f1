"""Which eigenimages training chooses: mirrored ones are faster, and must cost no accuracy."""

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import clean, relight
from eigenpose.training import pipeline
from eigenpose.training.fit import eigenimages
from oracle import Oracle
from scenes import SIZE, TURN, Score, anywhere, photos

SPARSE = range(0, 360, 20)


class Chosen(Exception):
    pass


@pytest.fixture
def eigenspace(monkeypatch):
    """Trains only until the eigenimages are chosen, which is a small part of the time."""

    def stop(_, workshop):
        raise Chosen(workshop.eigenspace)

    def chosen(*arguments, **options):
        monkeypatch.setattr(pipeline, "_learned", stop)
        with pytest.raises(Chosen) as caught:
            eigenpose.train(*arguments, **options)
        return caught.value.args[0]

    return chosen


def test_only_many_objects_get_mirrored_eigenimages(model, single, crowd):
    assert [Oracle(each).mirrored for each in (single, model, crowd)] == [False, False, True]


def test_mirrored_eigenimages_are_orthonormal(crowd):
    rows = Oracle(crowd).basis
    np.testing.assert_allclose(rows @ rows.T, np.eye(96), atol=1e-6)


def test_they_are_as_precise_as_free_ones(crowd, monkeypatch):
    monkeypatch.setattr(eigenimages, "_MIRRORED_LOSS", 0)
    free = eigenpose.train(*photos(range(14), TURN))
    assert not Oracle(free).mirrored
    test = photos(range(14), anywhere(30))
    for fault in (clean, relight):
        assert Score(crowd, test, fault).mean < 1.1 * Score(free, test, fault).mean


def test_components_past_the_scored_ones_refine_the_angle(crowd):
    fewer = eigenpose.train(*photos(range(14), TURN), components=64)
    assert crowd.summary().components == 96
    assert Oracle(crowd).manifolds[0].factors.shape == Oracle(fewer).manifolds[0].factors.shape
    test = photos(range(14), anywhere(30))
    assert Score(crowd, test, relight).mean < 0.95 * Score(fewer, test, relight).mean


@pytest.mark.parametrize(
    ("objects", "options", "components", "scored"),
    [
        (7, {}, 64, 64),
        (8, {}, 96, 64),
        (8, {"components": 20}, 20, 20),
        (8, {"resolution": 9}, 80, 64),
        (8, {"method": "circle"}, 30, 30),
    ],
)
def test_many_objects_get_more_components(eigenspace, objects, options, components, scored):
    space = eigenspace(*photos(range(objects), SPARSE), **options)
    assert (len(space.eigenimages), space.scored) == (components, scored)


def test_objects_off_the_centre_keep_their_own(eigenspace):
    """Mirroring would spend most of the eigenimages where nothing happens."""
    images, angles, labels = photos(range(8), SPARSE)
    lopsided = [np.pad(image[::2, ::2], (0, SIZE // 2)) for image in images]
    space = eigenspace(lopsided, angles, labels)
    assert tuple(space.region) == (0, 0, 1, 1)
    assert not space.mirrored


FIXTURE = np.ones((SIZE, SIZE), bool)
FIXTURE[70:, 25:60] = False


@pytest.mark.parametrize(
    ("angles", "options", "mirrored"),
    [
        pytest.param(SPARSE, {}, True, id="defaults"),
        pytest.param(range(0, 360, 30), {}, False, id="few views"),
        pytest.param(SPARSE, {"mask": FIXTURE}, False, id="lopsided mask"),
        pytest.param(SPARSE, {"occlusion": True}, True, id="occlusion"),
    ],
)
def test_what_keeps_them_free(eigenspace, angles, options, mirrored):
    assert eigenspace(*photos(range(8), angles), **options).mirrored == mirrored
