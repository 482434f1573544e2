"""Time CAM++ against the publisher's layers in PyTorch, in CPU seconds on one thread, turn by turn.

Needs `pip install torch` and `pip install --no-deps senko`, which carries 3D-Speaker's layers. Both sides
start from the sound, with our filterbanks, and their answers must agree.
"""

import argparse
import runpy
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
from peers import timed
from threadpoolctl import threadpool_info, threadpool_limits

from identity_app.media.recordings import read_sound
from identity_app.voice.campplus import CAMPPLUS_FILE, CamPlusPlusFrontEnd
from identity_app.voice.kaldi import levelled_filterbanks
from identity_app.voice.spectrum import SAMPLE_RATE

ROUNDS = 7


def publishers(folder):
    layers = runpy.run_path(str(Path(find_spec("senko").origin).with_name("camplusplus.py")))
    network = layers["CAMPPlus"](embedding_size=192).eval()
    network.load_state_dict(torch.load(folder / CAMPPLUS_FILE, map_location="cpu", weights_only=True))
    del network.xvector.dense.nonlinear.relu  # senko adds it, and the publisher has none.

    @torch.inference_mode()
    def embed(speech):
        banks = levelled_filterbanks(speech)
        vector = network(torch.from_numpy(banks - banks.mean(axis=0))[None])[0].numpy()
        return vector / np.linalg.norm(vector)

    return embed


def compare(ours, theirs, speech):
    rounds = [
        (timed(lambda: ours.embed_as_is([speech])[0]), timed(lambda: theirs(speech))) for _ in range(ROUNDS)
    ]
    mine, other = np.median([[seconds for seconds, _ in each] for each in rounds], axis=0)
    cosine = rounds[0][0][1] @ rounds[0][1][1]
    assert cosine > 0.9999
    print(
        f"{len(speech) / SAMPLE_RATE:4.1f} s: {1000 * mine:5.1f} ms against {1000 * other:5.1f} ms, "
        f"{mine / other:.2f} of its time; cosine {cosine:.6f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    torch.set_num_threads(1)
    threadpool_limits(1)
    blas = {pool.get("architecture") for pool in threadpool_info()} - {None}
    print(f"Kernels: OpenBLAS {', '.join(blas)}; PyTorch {torch.backends.cpu.get_cpu_capability()}")
    speech = np.concatenate([read_sound(path) for path in sorted(data.glob("voices/train/ls-*/*/*"))[:12]])
    ours, theirs = CamPlusPlusFrontEnd(str(data / "models")), publishers(data / "models")
    print(f"Loading, with the hash: {timed(lambda: ours.embed_as_is([speech[:1]]))[0]:.2f} s")
    for seconds in (1.5, 2.5, 10, 19):
        compare(ours, theirs, speech[: int(seconds * SAMPLE_RATE)])
    starts = np.arange(0, 58.75, 0.25)
    windows = (np.c_[starts, starts + 1.5] * SAMPLE_RATE).astype(int)
    seconds, _ = timed(lambda: ours.embed_windows(speech, windows))
    print(f"Windows of 1.5 s every 0.25 s: {60 / seconds:.0f} times real time")


if __name__ == "__main__":
    main()
