"""Training the i-vector front-end. It needs no labels."""

from collections.abc import Sequence

import numpy as np

from identity_app.errors import UserError
from identity_app.progress import Progress, silent, track
from identity_app.voice.channels import SYNTHETIC, Sounds, through
from identity_app.voice.features import speech_spectra
from identity_app.voice.front_ends import AcousticModel, IVectorFrontEnd, collect_statistics
from identity_app.voice.fusion import Fusion, train_fusion
from identity_app.voice.spectrum import SAMPLE_RATE, pieces
from identity_app.voice.systems import NARROW_SYSTEMS, SYSTEMS, System
from identity_app.voice.total_variability import TotalVariability, train_total_variability
from identity_app.voice.ubm import train_ubm
from identity_app.voice.views import VIEWS_PER_VOICE, views

CLIP_SAMPLES = (SAMPLE_RATE // 2, 15 * SAMPLE_RATE)
UBM_CLIPS, UBM_FRAME_STEP = 2000, 3
FRAMES_PER_COMPONENT = 300
VIEWS_PER_DIMENSION = 4


def train_front_end(
    speeches: Sequence[np.ndarray],
    *,
    sounds: Sounds = SYNTHETIC,
    seed: int = 0,
    progress: Progress = silent,
    systems: Sequence[System] = SYSTEMS,
    narrow_systems: Sequence[System] = NARROW_SYSTEMS,
    dimensions: int = 250,
    narrow_dimensions: int = 150,
    n_iterations: int = 5,
    max_clips: int = 6000,
) -> IVectorFrontEnd:
    """Train on recordings of joined speech. Every size is an upper limit, lowered on little speech.

    Long recordings are cut into clips of at most 15 s. At most `max_clips`, drawn at random, are used,
    which bounds time and memory.
    """
    rng = np.random.default_rng(seed)
    clips = _draw_clips(speeches, max_clips, rng)
    systems = [*systems, *narrow_systems]
    models = _train_acoustic_models(systems, clips[:UBM_CLIPS], sounds, rng, progress)

    n_views = len(clips) * VIEWS_PER_VOICE
    heard = (
        view.speech
        for clip in track(clips, "Simulating rooms and microphones", progress)
        for view in views(clip, rng, sounds, speeds=[1.0])
    )
    all_statistics = collect_statistics(models, heard, n_views, np.float16)

    most_dimensions = n_views // VIEWS_PER_DIMENSION
    extractors, ivectors = [], []
    for number, (system, statistics) in enumerate(zip(systems, all_statistics, strict=True), 1):
        stage = f"Training i-vector extractor {number} of {len(systems)}"
        rank = min(system.rank, most_dimensions)
        extractor = train_total_variability(
            statistics, rank, rng, n_iterations=n_iterations, stage=stage, progress=progress
        )
        extractors.append(TotalVariability(extractor.basis.astype(np.float16)))
        ivectors.append(extractor.ivectors(statistics))

    def fusion(of: list[np.ndarray], size: int) -> Fusion:
        clip = np.arange(n_views) // VIEWS_PER_VOICE
        return train_fusion(of, clip, min(size, most_dimensions), most_dimensions)

    narrow = fusion(ivectors[-len(narrow_systems) :], narrow_dimensions) if narrow_systems else None
    return IVectorFrontEnd(tuple(models), tuple(extractors), fusion(ivectors, dimensions), narrow)


def _draw_clips(speeches: Sequence[np.ndarray], max_clips: int, rng: np.random.Generator) -> list[np.ndarray]:
    shortest, longest = CLIP_SAMPLES
    clips = [clip for speech in speeches for clip in pieces(speech, longest) if len(clip) >= shortest]
    if len(clips) < 2:
        raise UserError(
            "There is too little speech to train on. Give several recordings, a minute or more in all."
        )
    return [clips[index] for index in rng.permutation(len(clips))[:max_clips]]


def _train_acoustic_models(
    systems: Sequence[System],
    clips: Sequence[np.ndarray],
    sounds: Sounds,
    rng: np.random.Generator,
    progress: Progress,
) -> list[AcousticModel]:
    heard = [through(index % 2 * index, clip, sounds) for index, clip in enumerate(clips)]
    models = []
    for system in track(systems, "Training background models", progress):
        features = system.features()
        frames = np.vstack([features(speech_spectra(clip))[::UBM_FRAME_STEP].copy() for clip in heard])
        n_components = min(system.n_components, max(2, len(frames) // FRAMES_PER_COMPONENT))
        ubm = train_ubm(frames, n_components, rng, n_aligning=2 * system.n_aligning_cepstra)
        models.append(AcousticModel(features, ubm, ubm.decorrelators(frames).astype(np.float16)))
    return models
