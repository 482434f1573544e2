"""What PLDA learnt, as pictures: x = μ + F h + G w + ε for faces, and maps of a gallery."""

from dataclasses import dataclass

import numpy as np

from identity_app.errors import UserError
from identity_app.face.pixels import PixelFrontEnd
from identity_app.gallery import Gallery
from identity_app.models.recogniser import Recogniser
from identity_app.plda.evidence import Scorer
from identity_app.progress import Progress, silent
from identity_app.recognition.stored import stored

MOST_MAPPED = 60  # people; more cannot be told apart by eye
# Rows and columns of one half of the picture of a face, as shares of its height and width.
REGIONS = {
    "brows": ((0, 0.27), (0, 0.5)),
    "eyes": ((0.27, 0.45), (0, 0.5)),
    "nose": ((0.45, 0.65), (0.3, 0.5)),
    "cheeks": ((0.45, 0.87), (0, 0.25)),
    "mouth": ((0.65, 0.87), (0.25, 0.5)),
    "chin": ((0.87, 1), (0, 0.5)),
}


class FaceModel:
    """A Prince–Elder model of pixels. Its vectors here are pixels again."""

    def __init__(self, recogniser: Recogniser) -> None:
        back_end, model = recogniser.back_end, recogniser.back_end.generative
        if (
            model is None
            or back_end.projection is None
            or not isinstance(recogniser.front_end, PixelFrontEnd)
        ):
            raise UserError("Only a Prince–Elder model of pixels can be drawn.")
        assert isinstance(back_end.scorer, Scorer)
        self.front_end, self._back_end, self._model = recogniser.front_end, back_end, model
        self._centre = back_end.scorer.means[0]
        self._to_pixels = np.linalg.pinv(back_end.projection.astype(float))
        self._length = model.length if back_end.normalise else 1.0
        self.mean = back_end.mean + self._length * self._centre @ self._to_pixels
        # Any rotation of h or of w is the same model. This one puts the most visible directions first.
        self._bases = [self._most_visible(basis) for basis in (model.identity_basis, model.session_basis)]
        self.identity_basis, self.session_basis = (
            self._length * self._to_pixels.T @ each for each in self._bases
        )

    def face(self, h: np.ndarray, w: np.ndarray) -> np.ndarray:
        """μ + F h + G w."""
        return self.mean + self.identity_basis @ h + self.session_basis @ w

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The h of a new person, and the w of a new photo."""
        return rng.standard_normal(self.identity_basis.shape[1]), rng.standard_normal(
            self.session_basis.shape[1]
        )

    def explain(self, portrait: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A portrait's x, and the posterior means of its h and w. What they leave over is ε."""
        [x] = self.front_end.embed([portrait])
        both = np.hstack(self._bases)
        weighted = both.T / self._model.noise
        reduced = self._back_end.reduce(x[None])[0] - self._centre
        factors = np.linalg.solve(np.eye(both.shape[1]) + weighted @ both, weighted @ reduced)
        h, w = np.split(factors, [self.identity_basis.shape[1]])
        return x, h, w

    def pictures(self, vectors: list[np.ndarray]) -> list[np.ndarray]:
        """As grey images on one scale, so that a small part looks small."""
        peak = max(np.abs(vectors).max(), 1e-9)
        shown = (self.front_end.picture(each) - 127.5 for each in vectors)
        return [
            (127.5 + image * np.abs(each).max() / peak).round().astype(np.uint8)
            for image, each in zip(shown, vectors, strict=True)
        ]

    def where(self, direction: np.ndarray) -> str:
        """The two regions of the face that a step along it changes most, such as "Eyes and mouth"."""
        change = direction.reshape(self.front_end.height, self.front_end.width) ** 2

        def within(region: str) -> float:
            rows, columns = (np.array(REGIONS[region]).T * change.shape).T.round().astype(int)
            return float(change[slice(*rows), slice(*columns)].mean())

        return " and ".join(sorted(REGIONS, key=within, reverse=True)[:2]).capitalize()

    def _most_visible(self, basis: np.ndarray) -> np.ndarray:
        return basis @ np.linalg.svd(self._to_pixels.T @ basis, full_matrices=False)[2].T


@dataclass(frozen=True, eq=False)
class GalleryMaps:
    names: list[str]
    person: np.ndarray  # of each sample, as a place in `names`
    points: dict[str, np.ndarray]  # by method: (samples, 2)
    left_out: int  # people


def map_gallery(gallery: Gallery, recogniser: Recogniser, progress: Progress = silent) -> GalleryMaps:
    """The people who have most samples. Only LDA is told who is who."""
    from sklearn.decomposition import PCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    embeddings, owners, _ = stored(gallery, recogniser, progress=progress)
    ids, counts = np.unique(owners, return_counts=True)
    names = gallery.names(ids[np.argsort(-counts, kind="stable")[:MOST_MAPPED]])
    kept = np.isin(owners, list(names))
    shown, person = np.unique(owners[kept], return_inverse=True)
    if len(shown) < 3 or len(person) < len(shown) + 2:
        raise UserError(
            f"A map needs three people with a {recogniser.kind}, two of them with two samples. Enrol some."
        )
    reduced, scorer = embeddings.vectors[kept], recogniser.back_end.scorer
    # With as many dimensions as samples, LDA would put each person on one point.
    principal = PCA(
        min(max((len(person) - len(shown)) // 2, 2), reduced.shape[1]), random_state=0
    ).fit_transform(reduced)
    separated = LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.05, n_components=2).fit_transform(
        principal, person
    )
    points = {"PCA": principal[:, :2], "LDA": separated}
    if isinstance(scorer, Scorer):
        identities = scorer.identity(scorer.evidence(reduced))[0]
        points["PLDA"] = PCA(2, random_state=0).fit_transform(identities)
    return GalleryMaps([names[each] for each in shown.tolist()], person, points, len(ids) - len(shown))
