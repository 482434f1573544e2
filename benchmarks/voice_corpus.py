"""What the built-in voice recogniser learns from, and who is kept back to calibrate it."""

import numpy as np

from identity_app.media.files import expand
from identity_app.media.recordings import read_sound
from identity_app.training.dataset import Dataset
from identity_app.voice.channels import Sounds

NEW_TO_IT = "AN4"  # kept back whole: many people before one microphone that it has never met
KEPT_BACK = 6  # one in so many of the other collections' speakers, but LibriSpeech's


def training_voices(data):
    voices = Dataset.at("voice", data / "voices/train").in_collections(data / "voices/train.csv")
    return voices.loaded(None)[0]


def sounds(data):
    folders = [data / "noise", data / "sounds/music"], [data / "sounds/room"]
    return Sounds(*([read_sound(path) for path in expand(each)] for each in folders))


def kept_back(corpus):
    """For each clip. Only speakers with several sessions show how a voice varies, so half of them are."""
    person, collection = corpus.person, np.array([item.collection for item in corpus.items])
    sessions = np.bincount(person[np.unique(corpus.session, return_index=True)[1]])
    some = np.isin(person, np.flatnonzero(sessions > 1)[::2])
    others = ~np.isin(collection, ["LibriSpeech", "ArabicSpeechCommands"]) & (person % KEPT_BACK == 0)
    return some | others | (collection == NEW_TO_IT)
