import cv2
import numpy as np
import pytest
from skimage import data

from identity_app.face.finders import CascadeFinder, YuNetFinder
from identity_app.face.networks import YUNET_FILE
from identity_app.models.installed import shipped
from tests.needs import real_data


@pytest.fixture(scope="session")
def aligner():
    return shipped("aligner")


@pytest.fixture(scope="session")
def cascade(aligner):
    return CascadeFinder(aligner)


@pytest.fixture(scope="session")
def yunet(aligner):
    return YuNetFinder(real_data("models") / YUNET_FILE, aligner)


@pytest.fixture(params=["cascade", "yunet"])
def finder(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def photo():
    """256 × 256, with one face of about 96 pixels around (128, 118)."""
    return np.ascontiguousarray(data.astronaut()[:256, 96:352])


@pytest.fixture(scope="session")
def face(cascade, photo):
    return cascade.find(photo)[0]


@pytest.fixture(scope="session")
def read():
    return lambda path: cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
