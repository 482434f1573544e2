"""Training the built-in finder's landmark regressor, from landmarks that YuNet labels."""

from identity_app.face.aligner_training import train_aligner
from identity_app.face.alignment import Aligner
from identity_app.face.finders import YuNetFinder
from identity_app.media.photos import read_photo
from identity_app.models.registry import FRONT_ENDS, YUNET
from identity_app.progress import Progress
from identity_app.training.dataset import Dataset


def train_aligner_on(data: Dataset, progress: Progress) -> Aligner:
    FRONT_ENDS["sface"].require()
    photos = map(read_photo, data.files)
    return train_aligner(
        [each for each in photos if each is not None], YuNetFinder(YUNET.path), progress=progress
    )
