"""A calibrated back-end for vectors that another program makes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from identity_app.media.files import AnyPath
from identity_app.models import model_file
from identity_app.models.back_end import BackEnd
from identity_app.plda.evidence import pool


@dataclass(frozen=True, eq=False)
class VectorModel:
    """What `identity-app train` makes of a file of vectors."""

    description: str
    back_end: BackEnd
    slope: float
    offset: float

    @staticmethod
    def load(path: AnyPath) -> "VectorModel":
        """Open a file that `identity-app train` wrote.

        Parameters
        ----------
        path : path

        Returns
        -------
        VectorModel
        """
        return model_file.load(Path(path), VectorModel)[0]

    def save(self, path: AnyPath) -> None:
        model_file.save(self, Path(path))

    def llr(self, enrolled: ArrayLike, probes: ArrayLike, labels: ArrayLike | None = None) -> np.ndarray:
        """Compare vectors of the kind that it was trained on.

        Parameters
        ----------
        enrolled, probes : array of shape (samples, features)
        labels : array of shape (samples,), optional
            Pools the enrolled vectors of each person, in the order of `np.unique(labels)`.

        Returns
        -------
        ndarray of shape (enrolled, probes)
            Calibrated natural-log likelihood ratios.
        """
        scorer = self.back_end.scorer
        left, right = (
            scorer.evidence(self.back_end.reduce(np.atleast_2d(each))) for each in (enrolled, probes)
        )
        if labels is not None:
            left = pool(left, np.asarray(labels))
        return self.slope * scorer.against(left)(right) + self.offset
