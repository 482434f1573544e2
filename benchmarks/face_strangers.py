"""Who gets a name when strangers share something with a member, by the app's own rule at default settings.

Members and strangers wear the same thing. A member whose face is not found counts as not named. Strangers are
counted among the faces that are found. SFace needs `identity-app models download` first.
"""

import argparse
import sys
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from types import SimpleNamespace

import joblib
import numpy as np
from accuracy import percent, table
from face_conditions import CONDITIONS
from protocols import verification

from identity_app.face.portrait import extent
from identity_app.media.files import labelled_files
from identity_app.media.photos import read_photo
from identity_app.media.recordings import video_frames
from identity_app.media.tables import read_table
from identity_app.models import installed
from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser
from identity_app.models.threshold import USUAL_STRICTNESS
from identity_app.recognition.gallery_index import GalleryIndex
from identity_app.scanning.grouping import group

SETS = {"cremad": "videos/cremad", "london": "faces/london", "orl": "faces/orl", "fgnet": "faces/fgnet"}
ENROLLED = {"cremad": 1, "london": 1, "orl": 5}  # photos of each member
SIZES = 1, 3, 20
GALLERIES = 40  # at most, of each size
AGES = (0, 3), (0, 8), (9, 17), (18, 99)
COLUMNS = [
    "Found %",
    "Strangers named %, galleries of 1 / 3 / 20",
    "One among 19 bare %",
    "Stranger pairs %, verify / cluster",
    "Members named %, galleries of 1 / 3 / 20",
]


@cache
def photos(folder):
    """Each file's head and shoulders, with its landmarks. Of a video, the frame after one second."""
    finder, heads = installed.finder_for(installed.shipped("descriptor")), []
    for file in labelled_files(folder):
        photo = read_photo(file.path)
        photo = [frame for _, frame in video_frames(file.path, 1.0)][1] if photo is None else photo
        landmarks = finder.locate(photo)[0]
        centre, side = extent(landmarks)
        (left, top), (right, bottom) = np.maximum([centre - 1.1 * side, centre + 1.1 * side], 0).astype(int)
        heads.append((photo[top:bottom, left:right].copy(), landmarks - (left, top)))
    return heads


def looked_at(name, folder, condition):
    """Which files show a face in this condition, their portraits, and the front-end's vectors."""
    front_end = installed.load(name).front_end
    if condition == "bare" and folder.name != "cremad":
        images = (read_photo(file.path) for file in labelled_files(folder))
    else:
        images = (CONDITIONS[condition](*head) for head in photos(folder))
    faces = [installed.finder_for(front_end).find(image) for image in images]
    portraits = np.array([each[0].portrait for each in faces if each])
    return np.array([bool(each) for each in faces]), portraits, front_end.embed(portraits)


@dataclass
class Seen:
    recogniser: Recogniser
    files: np.ndarray
    found: np.ndarray
    embeddings: Embeddings  # with a stand-in where nothing was found

    @classmethod
    def of(cls, recogniser, folder, found, portraits, vectors):
        remembering = replace(recogniser, front_end=SimpleNamespace(embed=lambda _: vectors))
        embeddings = remembering.embed(portraits)[np.maximum(found.cumsum() - 1, 0)]
        return cls(recogniser, np.array([file.path for file in labelled_files(folder)]), found, embeddings)

    def __getitem__(self, rows):
        return Seen(self.recogniser, self.files[rows], self.found[rows], self.embeddings[rows])

    @cached_property
    def person(self):
        return np.unique([path.parent.name for path in self.files], return_inverse=True)[1]

    @property
    def number(self):
        """Of each file among its person's, from 0."""
        return np.tril(np.equal.outer(self.person, self.person), -1).sum(1)

    def first(self, count):
        return self.number < count

    def identified(self, enrolled, size, others=None):
        """The shares of strangers and of members named. With `others`, all but one member come from there."""
        rng, person, strangers, members = np.random.default_rng(0), self.person, [], []
        probes, able = self.recogniser.templates(self.embeddings), np.unique(person[enrolled & self.found])
        source = others or self
        for one in rng.permutation(able)[:GALLERIES]:
            rest = rng.permutation(np.setdiff1d(person, one))[: size - 1]
            own, theirs = (
                (person == one) & enrolled & self.found,
                np.isin(person, rest) & enrolled & source.found,
            )
            gallery = Embeddings.joined([self.embeddings[own], source.embeddings[theirs]])
            index = GalleryIndex(self.recogniser, gallery, np.r_[person[own], person[theirs]])
            scores, is_member = index.scores(probes, USUAL_STRICTNESS), np.isin(person, [one, *rest])
            strangers.append(scores.named[~is_member & self.found])
            members.append((scores.named & self.found & (scores.best == one))[(person == one) & ~enrolled])
        enrollable = len(able) / len(np.unique(person))
        return np.concatenate(strangers).mean(), enrollable * np.concatenate(members).mean()

    def pairs(self):
        """The LLRs of all pairs of faces, whether `cluster` joins them, and whether they are one person."""
        faces, model = self[self.found], self.recogniser
        templates, upper = model.templates(faces.embeddings), np.triu_indices(len(faces.files), 1)
        groups = group(
            model, faces.embeddings, model.threshold(USUAL_STRICTNESS, round(len(templates) ** 0.5))
        )
        joined, same = (np.equal.outer(each, each)[upper] for each in (groups, faces.person))
        return model.llr(templates, templates)[upper], joined, same

    def row(self, enrolled, bare=None):
        sizes = [min(size, self.person.max() - 1) for size in SIZES]
        strangers, members = zip(*(self.identified(enrolled, size) for size in sizes), strict=True)
        llr, joined, same = self.pairs()
        verified = llr >= self.recogniser.threshold(USUAL_STRICTNESS)
        return [
            percent(self.found.mean(), digits=0),
            percent(*strangers),
            percent(self.identified(enrolled, 20, bare)[0]) if bare else "–",
            percent(verified[~same].mean(), joined[~same].mean()),
            percent(*members, digits=0),
        ]


def calibration(seen):
    llr, _, same = seen.pairs()
    return f"{verification(llr, same)[2]:.3f}"


def by_condition(see, name, conditions):
    bare = see(name, "bare")
    rows = [[each, *see(name, each).row(bare.first(ENROLLED[name]), bare)] for each in conditions]
    return table(["Shared", *COLUMNS], rows) + f"\n\nCalibration loss, bare: {calibration(bare)}"


def by_age(see):
    """Every other photo of a member at that age is enrolled."""
    everyone, rows = see("fgnet", "bare"), []
    age = np.array([int(path.stem[4:6]) for path in everyone.files])
    for least, most in AGES:
        seen = everyone[(least <= age) & (age <= most)]
        enrolled = seen.number % 2 == 0
        rows.append([f"{least}–{most}", str(seen.person.max() + 1), *seen.row(enrolled), calibration(seen)])
    return table(["Age", "People", *COLUMNS, "Calibration loss"], rows)


def by_group(see, data):
    """Members and strangers are all of the group."""
    everyone, rows = see("cremad", "bare"), []
    facts = read_table(data / "videos" / "cremad.csv", ("actorid", "sex", "race", "age"))
    groups = {
        actor: (sex, race, "Under 35" if int(age) < 35 else "35 or more") for actor, sex, race, age in facts
    }
    for column in np.transpose([groups[path.parent.name] for path in everyone.files]):
        for label in np.unique(column):
            seen = everyone[column == label]
            if (people := seen.person.max() + 1) > max(SIZES[:-1]):
                rows.append([label, str(people), *seen.row(seen.first(1))])
    return table(["Group", "People", *COLUMNS], rows)


def arguments_of(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("--cache", type=Path, help="a folder that keeps portraits and vectors between runs")
    return parser


def seeing(arguments, name, recogniser):
    look = joblib.Memory(arguments.cache, verbose=0).cache(looked_at)

    def see(collection, condition):
        folder = arguments.data / SETS[collection]
        return Seen.of(recogniser, folder, *look(name, folder, condition))

    return see


def main():
    parser = arguments_of(__doc__)
    parser.add_argument("--models", nargs="+", default=["descriptor", "sface", "pixels"])
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--unguarded", action="store_true", help="score without the recogniser's guard")
    arguments = parser.parse_args()
    for name in arguments.models:
        recogniser = installed.ready(name)
        see = seeing(arguments, name, replace(recogniser, guard=None) if arguments.unguarded else recogniser)
        for each in arguments.sets:
            print(f"\n{name}, {each}\n")
            print(by_age(see) if each == "fgnet" else by_condition(see, each, arguments.conditions))
            if each == "cremad":
                print("\n" + by_group(see, arguments.data))
            sys.stdout.flush()


if __name__ == "__main__":
    main()
