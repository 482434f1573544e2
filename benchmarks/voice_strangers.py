"""How many strangers get a name for sharing a line, a background, a room or a script with a member.

Everything goes through the app's own decision rule, at the usual strictness.
"""

import argparse
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np
from voice_conditions import conditions

from identity_app.media.files import labelled_files
from identity_app.media.recordings import RATE, read_sound
from identity_app.models import installed
from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser
from identity_app.models.samples import as_speech_sample, measures
from identity_app.models.threshold import USUAL_STRICTNESS
from identity_app.parallel import batched, parallel
from identity_app.plda.statistics import turns
from identity_app.progress import silent
from identity_app.recognition.gallery_index import GalleryIndex
from identity_app.rows import Rows
from identity_app.scanning.grouping import group
from identity_app.voice.speech import speech_only

SIZES, DRAWS = (1, 3, 20), 40
ENROLLED, PROBES = 3, 3  # clips of each speaker of voices/test, under each condition
ONE_ROOM = {"EmoDB": "voices/emodb", "nEMO": "voices/nemo", "ASED": "voices/ased", "CREMA-D": "videos/cremad"}
HEADER = (
    "Shared",
    "Strangers named, 1 / 3 / 20",
    "One among 19 clean",
    "`verify`",
    "`cluster`",
    "Members named, 1 / 3 / 20",
    "Enrolled clean",
)


@dataclass(frozen=True, eq=False)
class Heard(Rows):
    """Clips in which speech was found, as one front-end hears them."""

    vectors: np.ndarray
    measures: np.ndarray
    person: np.ndarray
    enrolled: np.ndarray
    elsewhere: np.ndarray  # whether it is from another session than the person's enrolled clips
    clips: np.ndarray  # how many of the person's clips from elsewhere there were, with speech found or not


def hear(front_end, files, condition=lambda sound: sound, enrol=ENROLLED):
    """The first clips of each person's first session are enrolled, but never all that they have."""

    def embed(batch):
        speeches = [speech_only(condition(read_sound(file.path))) for file in batch]
        found = [len(speech) >= RATE for speech in speeches]
        samples = [as_speech_sample(speech) for speech in speeches if len(speech) >= RATE]
        return front_end.embed(samples), measures("voice", samples), found

    parts = parallel(embed, batched(files), "", silent)
    vectors, measured, found = map(np.concatenate, zip(*parts, strict=True))
    _, first, person = np.unique([file.person for file in files], return_index=True, return_inverse=True)
    session = np.array([file.session for file in files])
    at_first = session == session[first][person]
    enrolled = at_first & (turns(person) < np.minimum(enrol, np.bincount(person)[person] - 1))
    elsewhere = ~at_first if not at_first.all() else ~enrolled
    labels = person, enrolled, elsewhere, np.bincount(person, elsewhere)[person]
    return Heard(vectors, measured, *(each[found] for each in labels))


def some_of_each(files):
    """Each speaker's first clips, and a few that are spread over their other sessions if they have any."""
    for _, own in groupby(files, lambda file: file.person):
        own = list(own)
        first = [file for file in own if file.session == own[0].session]
        others = own[len(first) :] or first[ENROLLED:]
        yield from first[:ENROLLED] + others[:: max(len(others) // PROBES, 1)][:PROBES]


def identified(model, members, probes, size):
    """The shares of strangers named, and of members named rightly."""
    rng, people = np.random.default_rng(0), np.unique(members.person[members.enrolled])
    size = min(size, len(people) - 2)
    stored, asked = embeddings(model, members), model.templates(embeddings(model, probes))
    strangers, right, tries = [], 0, 0
    for draw in range(len(people) * -(-DRAWS // len(people))):
        one = people[draw % len(people)]
        chosen = np.r_[one, rng.choice(people[people != one], size - 1, replace=False)]
        rows = members.enrolled & np.isin(members.person, chosen)
        scores = GalleryIndex(model, stored[rows], members.person[rows]).scores(asked, USUAL_STRICTNESS)
        is_member = np.isin(probes.person, chosen)
        strangers.append(scores.named[~is_member])
        right += (scores.named & (scores.best == probes.person))[is_member & probes.elsewhere].sum()
        tries += probes.clips[is_member & (turns(probes.person) == 0)].sum()
    return np.concatenate(strangers).mean(), right / tries


def paired(model, heard):
    """The shares of pairs of strangers whom `verify` calls one person, and whom `cluster` joins."""
    found, strangers = embeddings(model, heard), heard.person[:, None] != heard.person
    each = model.templates(found)
    same = model.llr(each, each) >= model.threshold(USUAL_STRICTNESS)
    groups = group(model, found, model.threshold(USUAL_STRICTNESS, round(len(found) ** 0.5)))
    return same[strangers].mean(), (groups[:, None] == groups)[strangers].mean()


def embeddings(model, heard):
    return model.embeddings(heard.vectors, heard.measures)


def row(name, model, heard, clean, same_people=True):
    def percent(*shares, digits=1):
        return " / ".join(f"{100 * share:.{digits}f}" for share in shares)

    if not same_people:
        clean = replace(clean, person=clean.person + heard.person.max() + 1)
    strangers, members = zip(*(identified(model, heard, heard, size) for size in SIZES), strict=True)
    among = among_clean(model, heard, clean)
    across = [identified(model, clean, heard, size)[1] for size in SIZES if same_people]
    cells = percent(*strangers), percent(among), *map(percent, paired(model, heard))
    line(name, *cells, percent(*members, digits=0), percent(*across, digits=0))


def among_clean(model, heard, clean):
    """The share of strangers named, if only one of twenty members shares their condition."""
    rng, named = np.random.default_rng(0), []
    affected, others = embeddings(model, heard), embeddings(model, clean)
    asked = model.templates(affected)
    for one in np.unique(heard.person[heard.enrolled]):
        rest = rng.choice(np.setdiff1d(clean.person[clean.enrolled], one), max(SIZES) - 1, replace=False)
        own, rows = heard.enrolled & (heard.person == one), clean.enrolled & np.isin(clean.person, rest)
        gallery, owners = (
            Embeddings.joined([affected[own], others[rows]]),
            np.r_[heard.person[own], clean.person[rows]],
        )
        scores = GalleryIndex(model, gallery, owners).scores(asked, USUAL_STRICTNESS)
        named.append(scores.named[~np.isin(heard.person, owners)])
    return np.concatenate(named).mean()


def line(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def measure(model, data, chosen):
    files = labelled_files(data / "voices" / "test")
    line(*HEADER)
    line(*["---"] * len(HEADER))
    clean = hear(model.front_end, files)
    row("Nothing, across chapters", model, clean, clean)
    within = clean[~clean.elsewhere]
    probes = np.bincount(within.person, ~within.enrolled)[within.person]
    within = replace(within, elsewhere=~within.enrolled, clips=probes)
    row("Nothing, within a chapter", model, within, within)
    for name, folder in ONE_ROOM.items():
        row(name, model, hear(model.front_end, labelled_files(data / folder)), clean, same_people=False)
    an4 = [file for file in labelled_files(data / "voices" / "train") if file.person.startswith("an4-")]
    row("AN4", model, hear(model.front_end, an4), clean, same_people=False)
    for name, condition in chosen.items():
        row(name, model, hear(model.front_end, list(some_of_each(files)), condition), clean)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("recogniser", nargs="?", default="ivector", help="an installed one, or a model file")
    parser.add_argument("--only", nargs="*", metavar="CONDITION", help="by default, all of them")
    options = parser.parse_args()
    known = conditions(options.data)
    chosen = known if options.only is None else {name: known[name] for name in options.only}
    name = options.recogniser
    measure(
        Recogniser.load(Path(name)) if name.endswith(".npz") else installed.ready(name), options.data, chosen
    )


if __name__ == "__main__":
    main()
