"""What the models are called, and what each one does, in words that a student can follow."""

from typing import NamedTuple


class Method(NamedTuple):
    title: str
    does: str  # it follows what the front-end gives, as in "The face's pixels, compared by ..."


FRONT_END_GIVES = {
    "pixels": "The face's pixels",
    "descriptor": "Histograms of the face's edges and textures",
    "sface": "A neural network's face vector",
    "supervector": "How the speech shifts a mixture of speech sounds",
    "ivector": "A short summary of the supervector",
    "vectors": "Your vectors",
}
NETWORK_GIVES = "A neural network's voice vector"
METHODS = {
    "cosine": Method("Cosine", "compared by their angle, with nothing learnt but the mean"),
    "pca": Method("PCA", "along the axes of most variation, found without names"),
    "lda": Method("LDA", "along the axes that best separate the training people"),
    "fisher": Method("Fisher", "reduced by PCA, then along the axes that best separate people"),
    "prince-elder": Method("Prince–Elder PLDA", "modelled as identity + session + noise"),
    "gaussian": Method("Gaussian PLDA", "modelled as identity + Gaussian noise"),
    "heavy-tailed": Method("Heavy-tailed PLDA", "modelled as identity + noise that allows for outliers"),
    "mixture": Method("Mixture PLDA", "modelled by a PLDA for each of two groups of people"),
}
KNOWN_AS = {
    ("pixels", "pca"): "Eigenfaces",
    ("pixels", "fisher"): "Fisherfaces",
    ("supervector", "fisher"): "Fishervoice",
}
