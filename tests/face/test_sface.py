import cv2
import numpy as np

from identity_app.face.networks import SFACE_FILE
from identity_app.face.sface_layers import SIZE, SFace
from tests.needs import real_data


def test_the_layers_give_what_opencv_makes_of_the_published_network(photo):
    path = str(real_data("models") / SFACE_FILE)
    crops = [photo[shift:, shift:][:SIZE, :SIZE].copy() for shift in range(0, 100, 10)]
    published = cv2.FaceRecognizerSF.create(path, "")
    expected = [published.feature(cv2.cvtColor(crop, cv2.COLOR_RGB2BGR))[0] for crop in crops]
    np.testing.assert_allclose(SFace(cv2.dnn.readNetFromONNX(path))(crops), expected, atol=2e-5)
