"""The test-only sets, as a recogniser sees them, and their protocols."""

from dataclasses import dataclass

import numpy as np

from identity_app.evaluation.metrics import cllr, eer, min_cllr
from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser
from identity_app.models.threshold import USUAL_STRICTNESS
from identity_app.parallel import parallel
from identity_app.progress import silent
from identity_app.recognition.gallery_index import GalleryIndex
from identity_app.scanning.scanner import detect

DRAWS = 200
SHORT_PROBE = 40_000  # 2.5 s of speech
MISSED = -1e4  # the score of a file in which nothing was found


@dataclass
class Measured:
    recogniser: Recogniser
    names: np.ndarray
    person: np.ndarray
    session: np.ndarray
    number: np.ndarray  # of the file among its person's, from 0
    found: np.ndarray
    samples: list
    embeddings: Embeddings

    @classmethod
    def of(cls, recogniser, files):
        """Every file goes the way that `identify` takes it. Its first face or voice counts."""
        readings = parallel(lambda file: detect(file.path, lambda _: recogniser), files, "", silent)
        samples = [reading.appearances[0].samples[0] if reading.appearances else None for reading in readings]
        found = np.array([sample is not None for sample in samples])
        samples = [samples[found.argmax()] if sample is None else sample for sample in samples]
        names = np.array([file.person for file in files])
        person = np.unique(names, return_inverse=True)[1]
        session = np.array([f"{file.person}/{file.session or file.path.name}" for file in files])
        number = np.array([(person[:index] == each).sum() for index, each in enumerate(person)])
        return cls(recogniser, names, person, session, number, found, samples, recogniser.embed(samples))

    def scores(self, enrolled):
        """(people, files), each person enrolled from their `enrolled` files."""
        enrolled, model = enrolled & self.found, self.recogniser
        llr = np.full((self.person.max() + 1, len(self.person)), MISSED)
        templates = model.templates(self.embeddings[enrolled], self.person[enrolled])
        llr[np.unique(self.person[enrolled])] = model.llr(templates, model.templates(self.embeddings))
        return np.where(self.found, llr, MISSED)

    def rank_1(self, enrolled, probes):
        return np.mean(((self.scores(enrolled).argmax(0) == self.person) & self.found)[probes])

    def open_set(self, enrolled, probes, size):
        """The shares of strangers named, of members named rightly, and of members named wrongly."""
        rng, model = np.random.default_rng(0), self.recogniser
        everyone, strangers, right, wrong = model.templates(self.embeddings), [], [], []
        for _ in range(DRAWS):
            is_member = np.isin(self.person, rng.choice(self.person.max() + 1, size, replace=False))
            rows = is_member & enrolled & self.found
            scores = GalleryIndex(model, self.embeddings[rows], self.person[rows]).scores(
                everyone, USUAL_STRICTNESS
            )
            gets_name, is_best = scores.named & self.found, scores.best == self.person
            strangers.append(gets_name[~is_member & ~enrolled])
            right.append((gets_name & is_best)[is_member & probes])
            wrong.append((gets_name & ~is_best)[is_member & probes])
        return tuple(np.concatenate(each).mean() for each in (strangers, right, wrong))

    def pair_scores(self, probe_embeddings=None):
        model = self.recogniser
        probes = self.embeddings if probe_embeddings is None else probe_embeddings
        llr = model.llr(model.templates(self.embeddings), model.templates(probes))
        return np.where(self.found[:, None] & self.found, llr, MISSED)

    def fair_pairs(self, among=None):
        """All pairs, less those of one person within one session."""
        among = np.ones(len(self.person), bool) if among is None else among
        return np.nonzero((self.session[:, None] != self.session) & among[:, None] & among)

    def pairs(self, probe_embeddings=None, among=None):
        one, other = self.fair_pairs(among)
        return self.pair_scores(probe_embeddings)[one, other], self.person[one] == self.person[other]

    def first_session(self):
        first = dict(zip(self.person[::-1], self.session[::-1], strict=True))
        return self.session == np.array([first[person] for person in self.person])


def verification(llr, same):
    """EER, and Cllr and its loss to calibration where there was a score."""
    scored = llr > MISSED
    cost = cllr(llr[scored], same[scored])
    return eer(llr, same), cost, cost - min_cllr(llr[scored], same[scored])
