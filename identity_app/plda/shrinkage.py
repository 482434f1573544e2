"""How far to pull both covariances towards simple ones, chosen on held-out people.

With both covariances spherical, PLDA ranks vectors of one length exactly as their cosine does. So that is
where the choice starts, and it moves towards the data as far as their amount and held-out trials warrant.

The prior is added to the statistics as pseudo-observations, so EM maximises a posterior and never lowers it.
"""

from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np
from scipy import linalg
from scipy.special import expit, logit, softmax

from .evidence import Scorer
from .statistics import People, SufficientStatistics, gram, turns

Amount = Literal["auto"] | float | tuple[float, float]
"""The share of each covariance that is prior: one for both, or (within, between)."""

FOLDS = 5
LEAST, MOST = 1e-9, 0.995  # At 0 a covariance may be singular; at 1 the prior has infinite weight.
SHARES = np.r_[np.geomspace(1e-6, 0.1, 16), np.linspace(0.15, 0.95, 17), MOST]
# (within, between), from nearly the data alone to nearly the cosine
LADDER = (0.02, 0.05), (0.1, 0.2), (0.3, 0.4), (0.7, 0.8), (0.9, 0.95), (0.98, 0.99)
WORTH = 3  # people per feature, for whom the cosine counts. Real faces and voices did best from 2 to 5.
DOUBT = 2.0  # nats by which a rung is less probable for each factor e that its odds lie from that worth
TRIAL_SAMPLES = 800  # per fold; the trials are all their pairs


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """Within: towards its diagonal, or a sphere. Between: towards a sphere, or the within covariance."""

    within: float
    between: float
    spherical: bool  # whether the within target is the sphere
    sphere: float  # the between target is sphere · mean within variance · I ...
    proportion: float  # ... + proportion · within covariance
    filling: np.ndarray  # covariance added along directions in which the data have no variance

    def for_low_rank(self, within: float, between: float) -> "Shrinkage":
        """Less shrinkage, for a model with only these fractions of each covariance's parameters."""

        def lighter(share: float, fraction: float) -> float:
            odds = min(fraction, 1) * share / (1 - share)
            return odds / (1 + odds)

        return replace(self, within=lighter(self.within, within), between=lighter(self.between, between))

    def pulled(self, within: np.ndarray) -> np.ndarray:
        target = np.diag(within_target(np.diag(within), self.spherical))
        return (1 - self.within) * within + self.within * target

    def within_covariance(self, people: People) -> np.ndarray:
        return self.pulled(people.within / people.dof + self.filling)

    def means_target(self, within: np.ndarray, inverse_count: float) -> np.ndarray:
        """The covariance of people's means that the between target implies."""
        sphere = self.sphere * np.diag(within).mean() * np.eye(len(within))
        return sphere + (self.proportion + inverse_count) * within

    def pseudo_counts(self, people: People) -> tuple[float, float, float]:
        """The prior's size: within-person degrees of freedom, people, and samples per person."""
        return (
            people.dof * self.within / (1 - self.within),
            len(people) * self.between / (1 - self.between),
            1 / float(np.mean(1 / people.counts)),
        )

    def prior(self, people: People) -> SufficientStatistics:
        dof, n_people, count = self.pseudo_counts(people)
        within = self.within_covariance(people)
        size = len(within)
        return SufficientStatistics(
            within * (people.dof + dof) - people.within,
            dof,
            np.sqrt(size) * linalg.cholesky(self.means_target(within, 1 / count)),
            np.full(size, count),
            np.full(size, n_people / size),
        )


@dataclass(frozen=True, eq=False)
class _Moments:
    """Of some of the people: the covariance within them, and that of their means."""

    within: np.ndarray
    of_means: np.ndarray
    dof: float
    n_people: int


@dataclass(frozen=True, eq=False)
class _Fold:
    held: np.ndarray  # which people
    centre: np.ndarray
    train: _Moments
    test: _Moments


def choose_shrinkage(people: People, amount: Amount) -> Shrinkage:
    # First, so that the one pass over all samples gives the first fold's scatter too.
    scatters = (
        [(held, people.split_scatter(held)) for held in _held_out(people)] if isinstance(amount, str) else []
    )
    means = people.means - people.mean
    of_means, inverse_count = means.T @ means / (len(people) - 1), float(np.mean(1 / people.counts))
    filling = _filling(people.within / people.dof + of_means, people)
    whole = _Moments(people.within / people.dof + filling, of_means, people.dof, len(people))

    def aimed(within: float, between: float, spherical: bool = True, proportional: bool = False) -> Shrinkage:
        """The shrinkage with these shares, and its between target scaled to the data."""
        draft = Shrinkage(within, between, spherical, 0, 0, filling)
        covariance = draft.pulled(whole.within)
        if proportional:
            ratio = np.trace(np.linalg.solve(covariance, of_means)) / len(covariance)
            return replace(draft, proportion=max(ratio - inverse_count, 1e-3))
        return replace(draft, sphere=max(np.trace(of_means) / np.trace(covariance) - inverse_count, 1e-3))

    if not isinstance(amount, str):
        return aimed(*np.clip(np.broadcast_to(amount, 2), LEAST, MOST).tolist())

    folds = [_fold(people, *each, filling, inverse_count) for each in scatters]
    losses = np.zeros((2, len(SHARES)))
    for fold, (index, spherical) in product(folds, enumerate((True, False))):
        if fold.train.dof and fold.test.dof:
            target = within_target(np.diag(fold.train.within), spherical, np.diag(whole.within).mean())
            losses[index] += fold.test.dof * _losses(fold.train.within, fold.test.within, np.diag(target))
    index, within = _best(losses)
    if index and _on_principal_axes(people):
        index, within = _best(losses[:1])

    drafts = [aimed(within, 0, index == 0, proportional) for proportional in (False, True)]
    losses[:] = 0
    for fold, (index, draft) in product(folds, enumerate(drafts)):
        target = draft.means_target(draft.pulled(whole.within), inverse_count)
        losses[index] += fold.test.n_people * _losses(fold.train.of_means, fold.test.of_means, target)
    index, between = _best(losses)
    # People's means include within-person noise. With too few samples to estimate its covariance, shrink
    # towards that covariance, so that the noise is not taken for identity.
    unknown_noise = inverse_count * np.exp(-4 * people.dof / len(of_means))
    if unknown_noise > between:
        index, between = 1, min(2 * unknown_noise, MOST)
    likeliest = replace(drafts[index], between=between)

    # Likelihood misleads where people are few or far from Gaussian, and where vectors were whitened on these
    # very samples, which anticorrelates the folds. So it is one candidate, beside the rungs of the ladder.
    candidates = [likeliest, *(aimed(*shares) for shares in LADDER)]
    folds = [fold for fold in folds if fold.train.dof and fold.test.dof and fold.test.n_people > 1]
    beliefs = _prior_beliefs(len(people) / (WORTH * len(of_means)))
    if (errors := _errors(likeliest, people, folds, inverse_count)) or beliefs.argmax():
        beliefs -= [errors, *(_errors(each, people, folds, inverse_count) for each in candidates[1:])]
    # A weighted mean, as the best alone would jump from one set of people to the next.
    weights = softmax(beliefs)
    within, between = expit(weights @ logit([(each.within, each.between) for each in candidates])).tolist()
    if weights[0] > 0.5:
        return aimed(within, between, likeliest.spherical, likeliest.proportion > 0)
    return aimed(within, between)


def _prior_beliefs(plenty: float) -> np.ndarray:
    """Log weights of the likeliest shares and of each rung. `plenty` is people per cosine's worth."""
    rungs = -DOUBT * np.abs(logit([between for _, between in LADDER]) + np.log(plenty))
    # Squared, so that with plenty of people a rung must verify clearly better than the likeliest.
    return np.r_[2 * np.log(plenty), np.log(softmax(rungs))]


def _held_out(people: People) -> list[np.ndarray]:
    """The people of each fold. One fold of a large set is evidence enough, and each costs features³."""
    folds = 0 if len(people) < 3 else 1 if max(people.means.shape) > 1000 else min(FOLDS, len(people))
    return [np.arange(len(people)) % FOLDS == each for each in range(folds)]


def _fold(
    people: People, held: np.ndarray, scatter: np.ndarray, filling: np.ndarray, inverse_count: float
) -> _Fold:
    centre, sides = people.means[~held].mean(0), []
    for chosen, within in ((~held, people.within - scatter), (held, scatter)):
        means, dof = people.means[chosen] - centre, float((people.sizes[chosen] - 1).sum())
        of_means = means.T @ means / len(means) + inverse_count * filling
        sides.append(_Moments(within / (dof or 1) + filling, of_means, dof, len(means)))
    return _Fold(held, centre, *sides)


def _errors(shrinkage: Shrinkage, people: People, folds: list[_Fold], inverse_count: float) -> float:
    """The log of how many strangers' trials outscore a person's own, summed over the held-out people.

    It serves as a negative log-likelihood, in which each person is one observation.
    """
    errors = 0.0
    for fold in folds:
        within = shrinkage.pulled(fold.train.within + LEAST * people.within / people.dof)
        target = shrinkage.means_target(within, inverse_count)
        of_means = target + (1 - shrinkage.between) * (fold.train.of_means - target)
        # Once whitened it is well scaled, so single precision will do, at twice the speed.
        whitener = linalg.lapack.dtrtri(linalg.cholesky(within, check_finite=False))[0]
        values, vectors = linalg.eigh((whitener.T @ of_means @ whitener).astype(np.float32), driver="evd")
        vectors = whitener @ vectors
        variances = np.maximum(values - inverse_count, 0)
        scorer = Scorer(fold.centre[None], (vectors * np.sqrt(variances))[None], variances[None])
        rows = _some_rows(people, fold.held)
        person, evidence = people.person[rows], scorer.evidence(people.X[rows])
        scores, same = scorer.against(evidence)(evidence), person[:, None] == person
        own, other = np.nonzero(np.triu(same, 1))
        strangers = np.sort(scores[np.triu(~same)])
        beaten = np.log1p(len(strangers) - np.searchsorted(strangers, scores[own, other]))
        whose = np.unique(person[own], return_inverse=True)[1]
        errors += float((np.bincount(whose, beaten) / np.bincount(whose)).sum())
    return errors


def _some_rows(people: People, chosen: np.ndarray) -> np.ndarray:
    """Up to four samples of each chosen person. People with several samples come first."""
    rows = np.flatnonzero(chosen[people.person])
    rows = rows[turns(people.person[rows]) < 4]
    person = people.person[rows]
    return rows[np.lexsort((person, people.sizes[person] < 2))][:TRIAL_SAMPLES]


def _on_principal_axes(people: People) -> bool:
    """Whether the features are less correlated than chance allows, as after PCA on these very samples.

    Their variances then fit every fold well, and new samples badly.
    """
    total = people.within + gram(people.means - people.mean, people.counts)
    moves = np.diag(total) > 0
    scale = np.sqrt(np.diag(total)[moves])
    squares = (total[np.ix_(moves, moves)] / np.outer(scale, scale)) ** 2
    return bool(squares.sum() - len(scale) < 0.5 * len(scale) * (len(scale) - 1) / len(people.X))


def within_target(variances: np.ndarray, spherical: bool, fallback: float = 0) -> np.ndarray:
    average = variances.mean() or fallback
    if spherical:
        return np.full(len(variances), average)
    return np.where(variances > 1e-20 * average, variances, average)


def _losses(train: np.ndarray, held_out: np.ndarray, target: np.ndarray) -> np.ndarray:
    """−2 × the mean log-likelihood of `held_out` under each mix of `train` and `target`."""
    values, vectors = linalg.eigh(train, target, check_finite=False)
    mixed = np.outer(1 - SHARES, np.maximum(values, 0)) + SHARES[:, None]
    seen = np.einsum("dk,dk->k", vectors, held_out @ vectors)
    return (np.log(mixed) + seen / mixed).sum(1) + np.linalg.slogdet(target)[1]


def _best(losses: np.ndarray) -> tuple[int, float]:
    """The best target and share. With nothing to go on, that is the first target and the most."""
    target, from_last = np.unravel_index(np.argmin(losses[:, ::-1]), losses.shape)
    return int(target), float(SHARES[-1 - from_last])


def _filling(total: np.ndarray, people: People) -> np.ndarray:
    """Covariance for the null space: a constant or repeated column would look infinitely precise."""
    scale = np.sqrt(np.diag(total))
    rounding = 8 * np.finfo(people.X.dtype).eps * np.abs(people.mean)
    moves = scale > rounding
    scale = np.where(moves, scale, scale[moves].mean() if moves.any() else scale.max())
    values, vectors = linalg.eigh(total / np.outer(scale, scale) * np.outer(moves, moves), driver="evd")
    still = vectors[:, values < 1e-11] * scale[:, None]
    if len(total) - still.shape[1] >= len(people.X) - 1:  # too few samples to tell
        return np.diag(np.where(moves, 0, scale**2))
    return still @ still.T
