"""Train the inspector without each family of obstacles in turn, and score the conditions most like it."""

import joblib
from face_strangers import arguments_of, by_condition, seeing

from identity_app.face.obstacles import FAMILIES
from identity_app.models import installed
from identity_app.training.dataset import Dataset
from identity_app.training.guarding import examples_from, guarded, inspector_from

LIKE = {
    "patches": ("sunglasses", "eye_patch", "hand", "face_paint"),
    "outlines": ("glasses", "wire_glasses"),
    "margins": ("mask", "cap", "scarf", "beard", "helmet"),
    "scribbles": ("watermark", "fence"),
    "faults": ("blur", "shake", "pixelation", "jpeg", "night", "glare"),
}


def lfw_examples(data):
    return examples_from(Dataset.at("face", data / "faces" / "lfw"))


def left_out(arguments, examples):
    for family in FAMILIES:
        model = guarded(installed.load("descriptor"), inspector_from(examples.without(family)))
        table = by_condition(seeing(arguments, "descriptor", model), "london", LIKE[family.__name__])
        print(f"\nWithout {family.__name__}\n\n{table}", flush=True)


if __name__ == "__main__":
    given = arguments_of(__doc__).parse_args()
    left_out(given, joblib.Memory(given.cache, verbose=0).cache(lfw_examples)(given.data))
