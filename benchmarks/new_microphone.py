"""The hardest strangers for voices: a new collection in which all say the same words under like conditions.

It trains the voice recogniser without AN4 and Arabic Speech Commands, and writes their table in
docs/figures.md.
"""

import argparse
from pathlib import Path

from accuracy import IDENTIFICATION, identification, table, write
from protocols import Measured

from identity_app.media.files import labelled_files
from identity_app.media.tables import read_table
from identity_app.training.dataset import Dataset
from identity_app.training.train import train

NEW = {"AN4": "AN4", "ArabicSpeechCommands": "Arabic Speech Commands"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    data = parser.parse_args().data
    sources = dict(read_table(data / "voices" / "train.csv", ("person", "source")))
    files = labelled_files(data / "voices" / "train")
    voices = Dataset.at("voice", data / "voices" / "train").in_collections(data / "voices" / "train.csv")
    known = voices.only([row for row, item in enumerate(voices.items) if item.collection not in NEW])
    recogniser, rows = train(known, noises=[data / "noise"]).recogniser, []
    for source, title in NEW.items():
        voices = Measured.of(recogniser, [file for file in files if sources[file.person] == source])
        for n in (2, 1):
            rows.append(
                identification([f"{title}, enrol {n}"], voices, voices.number < n, voices.number >= n)
            )
    write({"new microphone": table(IDENTIFICATION[1:], rows)})


if __name__ == "__main__":
    main()
