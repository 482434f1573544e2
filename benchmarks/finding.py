"""Faces in real photos, beside OpenCV's plain loops: how many are found, and in what CPU time on one thread.

    python benchmarks/finding.py DATA [--recogniser NAME] [--large N]

The large photos are made from the small ones: four to a sheet of 12 megapixels.
Each set gives N sheets as JPEG, and one as HEIC.
"""

import argparse
import csv
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np
from peers import timed
from PIL import Image
from pillow_heif import register_heif_opener
from threadpoolctl import threadpool_limits

from identity_app.face.networks import SFACE_FILE, YUNET_FILE
from identity_app.models import installed
from identity_app.scanning.scanner import scan

LARGE = 4032, 3024
OVERLAP = 0.3  # intersection over union: the finders and the labellers draw boxes of different shapes


def read(path, width=None):
    """BGR, and the zoom to `width`."""
    image = (
        np.asarray(Image.open(path))[..., ::-1].copy() if path.suffix == ".heic" else cv2.imread(str(path))
    )
    zoom = min(width / max(image.shape), 1) if width else 1
    return (
        cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) if zoom < 1 else image
    ), zoom


def plain_haar(_):
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt2.xml")

    def boxes(path, width=None):
        image, zoom = read(path, width)
        return [
            box / zoom for box in cascade.detectMultiScale(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), 1.1, 5)
        ]

    return boxes


def plain_sface(models):
    yunet = cv2.FaceDetectorYN.create(str(models / YUNET_FILE), "", (320, 320), 0.8)
    sface = cv2.FaceRecognizerSF.create(str(models / SFACE_FILE), "")

    def boxes(path, width=None):
        image, zoom = read(path, width)
        yunet.setInputSize(image.shape[1::-1])
        rows = yunet.detect(image)[1]
        for row in [] if rows is None else rows:
            sface.feature(sface.alignCrop(image, row))
        return [] if rows is None else list(rows[:, :4] / zoom)

    return boxes


def ours(name):
    recogniser = installed.ready(name)
    return lambda path: [face.box for face in scan(path, lambda _: recogniser).appearances]


def labelled(photos):
    """Each set's files, with the (x, y, width, height, easy) of their faces."""
    faces = defaultdict(list)
    with (photos / "events.csv").open(newline="") as file:
        for name, *numbers in list(csv.reader(file))[1:]:
            faces[name].append([float(number) for number in numbers])
    return {
        name: {path: faces[path.name] for path in sorted((photos / name).glob("*.jpg"))}
        for name in ("events", "no-people")
    }


def enlarged(small, count, folder, suffix):
    """Four to a sheet, with a sensor's grain, so that decoding costs what a camera's file does."""
    paths, (width, height), made = list(small)[:: len(small) // (4 * count)], np.array(LARGE) // 2, {}
    for sheet in range(count):
        canvas, faces = np.zeros((*LARGE[::-1], 3), np.uint8), []
        for place, path in enumerate(paths[4 * sheet : 4 * sheet + 4]):
            image, corner = (
                cv2.imread(str(path), cv2.IMREAD_COLOR_RGB),
                (place % 2 * width, place // 2 * height),
            )
            zoom = min(width / image.shape[1], height / image.shape[0])
            image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
            canvas[corner[1] :, corner[0] :][: image.shape[0], : image.shape[1]] = image
            faces += [
                [*np.multiply(face[:4], zoom) + np.array([*corner, 0, 0]), face[4]] for face in small[path]
            ]
        grain = np.random.default_rng(sheet).integers(-5, 6, (*LARGE[::-1], 1), np.int16).repeat(3, axis=2)
        target = folder / f"{paths[4 * sheet].stem}-of-{count}{suffix}"
        if not target.exists():
            options = (
                {"quality": 50, "enc_params": {"preset": "ultrafast"}}
                if suffix == ".heic"
                else {"quality": 92}
            )
            Image.fromarray(cv2.add(canvas, grain, dtype=cv2.CV_8U)).save(target, **options)
        made[target] = faces
    return made


def tally(boxes, faces):
    """Finds on faces that are not marked easy count neither way."""
    hit, false = set(), 0
    for box in np.reshape(boxes, (-1, 4)):
        truth = np.reshape(faces, (-1, 5))[:, :4]
        sides = np.minimum(truth[:, :2] + truth[:, 2:], box[:2] + box[2:]) - np.maximum(truth[:, :2], box[:2])
        shared = sides.clip(0).prod(axis=1)
        overlaps = shared / (truth[:, 2:].prod(axis=1) + box[2:].prod() - shared)
        if overlaps.max(initial=0) < OVERLAP:
            false += 1
        elif faces[overlaps.argmax()][4]:
            hit.add(overlaps.argmax())
    return Counter(easy=len(hit), false=false, all=len(boxes))


def compare(title, files, systems):
    """They take turns at each file, so that all meet the same load."""
    totals = {name: Counter() for name in systems}
    for path, faces in files.items():
        for name, system in systems.items():
            seconds, boxes = timed(lambda: system(path))  # noqa: B023
            totals[name].update(tally(boxes, faces), seconds=seconds)
    easy = sum(face[4] for faces in files.values() for face in faces)
    for name, total in totals.items():
        row = f"{total['easy']} of {easy:.0f} | {total['all']} | {total['false']} | {total['seconds']:.2f}"
        print(f"| {title}, {len(files)} | {name} | {row} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--recogniser", choices=["descriptor", "sface"], action="append")
    parser.add_argument("--large", type=int, default=3)
    parser.add_argument("--only-large", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder for the large photos, to make them only once")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    register_heif_opener(decode_threads=1)
    sets = labelled(arguments.data / "photos")
    print("| Photos | System | Easy faces found | All finds | False | CPU s |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        folder = arguments.keep or Path(scratch)
        for name in arguments.recogniser or ["descriptor", "sface"]:
            plain = (plain_sface if name == "sface" else plain_haar)(arguments.data / "models")
            peer = "YuNet and SFace" if name == "sface" else "Haar, detection only"
            systems = {f"Identity, {name}": ours(name), peer: plain}
            for system in systems.values():  # Loading is not timed.
                for path in list(sets["events"])[::12]:
                    system(path)
            for title, files in {} if arguments.only_large else sets.items():
                compare(title, files, systems)
            systems[f"{peer}, at 1280 pixels"] = lambda path: plain(path, 1280)  # noqa: B023
            for title, files in sets.items() if arguments.large else ():
                for suffix, count in ((".jpg", arguments.large), (".heic", 1)):
                    compare(f"{title}, 12 MP {suffix}", enlarged(files, count, folder, suffix), systems)


if __name__ == "__main__":
    main()
