"""EM rises, finds the truth, and survives the data that people really have."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from identity_app.plda import (
    Cosine,
    FisherCosine,
    GaussianPLDA,
    HeavyTailedPLDA,
    LDACosine,
    LengthNormalizer,
    MixturePLDA,
    PCACosine,
    PrinceElderPLDA,
    Whitener,
)

from .synthetic import MODELS, World, eer

BASELINES = [Cosine, PCACosine, LDACosine, FisherCosine]


def close(found, true, tolerance):
    return np.linalg.norm(found - true) < tolerance * np.linalg.norm(true)


@pytest.mark.parametrize("kind", [*MODELS, lambda **options: GaussianPLDA(noise="diagonal", **options)])
@settings(max_examples=6, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1000),
    rank=st.sampled_from([1, 3, None]),
    shrinkage=st.sampled_from(["auto", 0.0, 0.5]),
)
def test_em_never_lowers_its_objective(kind, seed, rank, shrinkage):
    world = World(seed, noise_dof=6)
    X, y = world.draw(40, world.rng.integers(1, 7, 40))
    objectives = kind(n_identity=rank, shrinkage=shrinkage, max_iter=12, tol=0).fit(X, y).objectives_
    assert np.diff(objectives).min() > -1e-9
    assert objectives[-1] > objectives[0]


def test_gaussian_recovers_its_parameters():
    world = World()
    model = GaussianPLDA(3).fit(*world.draw(4000, world.rng.integers(1, 8, 4000)))
    assert close(model.mean_, world.mean, 0.02)
    assert close(model.identity_basis_ @ model.identity_basis_.T, world.F @ world.F.T, 0.07)
    assert close(model.noise_covariance_, world.within, 0.04)


@pytest.mark.parametrize("size", [12, 600])
def test_prince_elder_recovers_its_parameters(size):
    world = World(size=size)
    model = PrinceElderPLDA(3, 2, max_iter=50).fit(*world.draw(1500, world.rng.integers(1, 6, 1500)))
    assert close(model.identity_basis_ @ model.identity_basis_.T, world.F @ world.F.T, 0.1)
    assert close(model.session_basis_ @ model.session_basis_.T, world.G @ world.G.T, 0.1)
    assert close(model.noise_covariance_, world.noise, 0.1)


def test_prince_elder_never_forms_a_matrix_of_pixels_by_pixels():
    X = np.random.default_rng(0).standard_normal((60, 20_000))
    tracemalloc.start()
    model = PrinceElderPLDA(8, 8, max_iter=2).fit(X, np.arange(60) // 3)
    model.llr(X, X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000**2 * 8 / 10
    np.testing.assert_allclose(model.mean_ + sum(model.decompose(X)), X, atol=1e-9)


def test_heavy_tailed_recovers_both_degrees_of_freedom():
    world = World(size=20, rank=8, identity_dof=8, noise_dof=4)
    model = HeavyTailedPLDA(8, shrinkage=0.0, max_iter=60).fit(*world.draw(1500, 5))
    assert model.noise_dof_ == pytest.approx(4, rel=0.15)
    assert model.identity_dof_ == pytest.approx(8, rel=0.3)
    assert close(model.noise_covariance_, world.within, 0.1)


@pytest.mark.parametrize("labelled", [False, True])
def test_mixture_recovers_its_components(labelled):
    worlds = World(0), World(1)
    (X0, y0), (X1, y1) = worlds[0].draw(1200, 4), worlds[1].draw(600, 4)
    X, y, sex = np.vstack([X0, X1]), np.r_[y0, y1 + 1200], np.repeat(["F", "M"], [len(y0), len(y1)])
    model = MixturePLDA(2, 3).fit(X, y, sex if labelled else None)
    order = np.argsort(-model.weights_)
    np.testing.assert_allclose(model.weights_[order], [2 / 3, 1 / 3], atol=0.02)
    for k, world in zip(order, worlds, strict=True):
        assert close(model.mean_[k], world.mean, 0.05)
        assert close(model.noise_covariance_[k], world.within, 0.1)
    assert (model.component_proba(X0).argmax(1) == order[0]).mean() > 0.97


@pytest.mark.parametrize("kind", MODELS)
def test_a_model_is_found_again_in_its_own_samples(kind):
    model = kind(n_identity=3).fit(*World(noise_dof=12).draw(300, 5))
    X, y = model.sample(2000, 4, random_state=0)
    again = kind(n_identity=3).fit(X, y)
    assert np.corrcoef(model.llr(X[:60], X[:60]).ravel(), again.llr(X[:60], X[:60]).ravel())[0, 1] > 0.97


AWKWARD = {
    "five people": lambda X, y: (X[y < 5], y[y < 5], lambda Z: Z),
    "two people": lambda X, y: (X[y < 2], y[y < 2], lambda Z: Z),
    "fewer samples than dimensions": lambda X, y: (X[:64:2], y[:64:2], lambda Z: Z),
    "most have one sample": lambda X, y: (X[np.r_[:8, 8:120:4]], y[np.r_[:8, 8:120:4]], lambda Z: Z),
    "one pair": lambda X, y: (X[np.r_[:2, 4:120:4]], y[np.r_[:2, 4:120:4]], lambda Z: Z),
    "constant column": lambda X, y: (X, y, lambda Z: np.c_[Z, np.full(len(Z), 0.1)]),
    "repeated column": lambda X, y: (X, y, lambda Z: np.c_[Z, Z[:, :3]]),
    "large offset": lambda X, y: (X, y, lambda Z: Z + 1e8),
    "tiny scale": lambda X, y: (X, y, lambda Z: Z * 1e-12),
    "mixed scales": lambda X, y: (X, y, lambda Z: Z * np.logspace(-4, 4, Z.shape[1])),
    "single precision": lambda X, y: (X, y, lambda Z: (Z + 1000).astype(np.float32)),
}


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("kind", MODELS)
def test_awkward_data_gives_a_usable_model(kind, case):
    world = World(size=40, rank=40, strength=0.25)
    X, y, change = AWKWARD[case](*world.draw(30, 4))
    model, cosine = kind(n_identity=100).fit(change(X), y), Cosine(centre=True).fit(change(X))
    X, y = world.draw(50, 3)
    assert np.isfinite(model.llr(change(X), change(X))).all()
    # From a single pair, how one person varies is a guess.
    assert eer(model, change(X), y) < (0.4 if case == "one pair" else eer(cosine, change(X), y) + 0.02)


@pytest.mark.parametrize("kind", [*MODELS, LDACosine, FisherCosine])
@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.eye(4), [1, 2, 3, 4], "Nobody has two"),
        (np.eye(2)[[0, 0, 1, 1]], [1, 1, 2, 2], "Nobody has two different"),
        (np.eye(4), [1, 1, 1, 1], "at least two people"),
        (np.diag([1, np.nan, 1, 1]), [1, 1, 2, 2], "NaN"),
    ],
)
def test_hopeless_data_gets_one_clear_message(kind, X, y, message):
    with pytest.raises(ValueError, match=message):
        kind().fit(X, y)


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize(("rank", "n_session", "strength"), [(64, 0, 0.1), (64, 8, 0.2), (16, 4, 0.4)])
def test_defaults_are_not_worse_than_cosine_on_thirty_people(kind, rank, n_session, strength):
    world = World(size=64, rank=rank, n_session=n_session, strength=strength)
    training, test = world.draw(30, 4), world.draw(150, 4)
    assert eer(kind().fit(*training), *test) < 1.15 * eer(Cosine(centre=True).fit(*training), *test) + 0.003


def test_the_shrinkage_is_stable_and_lightens_with_more_people():
    world = World(size=40, rank=40, strength=0.15)
    few, many = ([GaussianPLDA().fit(*world.draw(n, 4)).shrinkage_[1] for _ in range(6)] for n in (12, 400))
    assert min(few) > max(0.6, *many)


def test_default_whitening_does_no_harm_to_thirty_people():
    world = World(size=200, rank=200, n_session=0, strength=0.045)
    (X, y), (T, t) = world.draw(30, 4), world.draw(120, 4)
    prepare = make_pipeline(Whitener(), LengthNormalizer()).fit(X)
    model = GaussianPLDA().fit(prepare.transform(X), y)
    assert eer(model, prepare.transform(T), t) < 1.1 * eer(Cosine(centre=True).fit(X), T, t)


def test_supervised_baselines_remove_within_person_variation():
    world = World(size=30, rank=10, n_session=8, strength=0.5)
    training, test = world.draw(200, 6), world.draw(80, 4)
    pca, lda, fisher = (eer(kind(18).fit(*training), *test) for kind in BASELINES[1:])
    assert max(lda, fisher) < pca / 2


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [*MODELS, *BASELINES, Whitener, LengthNormalizer])
def test_scikit_learn_estimator_checks(kind):
    assert check_estimator(kind())


def test_grid_search_over_a_pipeline_finds_the_rank():
    X, y = World(size=12, rank=6).draw(90, 4)
    pipeline = make_pipeline(Whitener(), LengthNormalizer(), GaussianPLDA())
    search = GridSearchCV(pipeline, {"gaussianplda__n_identity": [1, 6]}, cv=GroupKFold(3)).fit(
        X, y, groups=y
    )
    assert search.best_params_ == {"gaussianplda__n_identity": 6}


def test_exact_whitening_gives_unit_covariance_and_drops_still_directions():
    X, _ = World().draw(100, 3)
    white = Whitener(shrinkage=0.0).fit_transform(np.c_[X, X[:, 0], np.ones(len(X))] + 1e6)
    np.testing.assert_allclose(np.cov(white.T), np.eye(8), atol=1e-6)


def test_whitening_on_the_training_samples_does_not_fool_the_shrinkage():
    world = World(size=120, rank=25, n_session=25, strength=0.7)
    (X, y), (T, t) = world.draw(150, 3), world.draw(150, 3)
    prepare = make_pipeline(Whitener(shrinkage=0.0), LengthNormalizer()).fit(X)
    X, T = prepare.transform(X), prepare.transform(T)
    best = min(eer(GaussianPLDA(shrinkage=share).fit(X, y), T, t) for share in (0.02, 0.1, 0.3, 0.6, 0.9))
    assert eer(GaussianPLDA().fit(X, y), T, t) < 1.2 * best + 0.002


def test_principal_axes_of_barely_enough_samples_do_not_fool_it_either():
    world = World(size=128, rank=128, n_session=0, strength=0.08)
    (X, y), (T, t) = world.draw(30, 4), world.draw(100, 4)
    whitener = Whitener().fit(X)
    X, T = whitener.transform(X), whitener.transform(T)
    assert eer(GaussianPLDA().fit(X, y), T, t) < 1.2 * eer(Cosine().fit(X), T, t) + 0.005
