"""A data set as front-ends see it. Each file is read once, however many front-ends there are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache as memoised
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from identity_app.errors import NothingFound, UserError
from identity_app.evaluation import cache
from identity_app.evaluation.conditions import CONDITIONS
from identity_app.gallery import Kind
from identity_app.models import installed, model_file
from identity_app.models.embeddings import Embeddings
from identity_app.models.guard import Guard
from identity_app.models.recogniser import Recogniser
from identity_app.models.registry import FrontEnd
from identity_app.models.samples import measures
from identity_app.parallel import batched, parallel
from identity_app.progress import Progress
from identity_app.rows import Rows
from identity_app.training.dataset import Dataset

if TYPE_CHECKING:
    from identity_app.face.finders import Finder

STORED_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Extractor:
    """A front-end and its finder. With no front-end, the data set's own vectors."""

    kind: Kind
    front_end: FrontEnd | None = None
    guard: Guard | None = None  # that of a whole recogniser, which must see the samples themselves
    condition: str = ""  # what each sample goes through first, once it has been found

    @property
    def finder(self) -> "Finder | None":
        return installed.finder_for(self.front_end) if self.front_end and self.kind == "face" else None

    @cached_property
    def key(self) -> str:
        aligner = installed.shipped("aligner") if self.kind == "face" else None
        return cache.key(
            model_file.fingerprint((self.front_end, self.guard, aligner)),
            cache.code_of("face", "voice", "media", "models", "training"),
            self.condition and (self.condition, cache.code_of("evaluation")),
        )


@dataclass(frozen=True, eq=False)
class Extraction(Rows):
    vectors: np.ndarray  # zeros where there is a problem
    quality: np.ndarray
    problems: np.ndarray  # why an item has no vector; empty if it has one
    readable: np.ndarray  # A photo in which no face was found is the model's error. A damaged file is not.
    setting: np.ndarray | None = None  # as a guard saw it

    @cached_property
    def found(self) -> np.ndarray:
        return self.problems == ""

    def embedded_by(self, recogniser: Recogniser) -> Embeddings:
        embeddings = recogniser.embeddings(self.vectors, self.quality)
        return embeddings if self.setting is None else replace(embeddings, setting=self.setting)


def extract(
    data: Dataset, extractors: Iterable[Extractor], progress: Progress, *, use_cache: bool = True
) -> dict[str, Extraction]:
    """By each extractor's key. A gallery's samples are never cached: removing a person must erase them."""
    distinct = {extractor.key: extractor for extractor in extractors}
    if data.vectors is not None:
        return dict.fromkeys(
            distinct,
            Extraction(
                data.vectors, np.zeros((len(data), 0)), np.full(len(data), ""), np.full(len(data), True)
            ),
        )
    use_cache = use_cache and data.gallery is None
    entries = cache.fetch(key + digest for key in distinct for digest in data.digests) if use_cache else {}
    needs = {
        row: lacking
        for row, digest in enumerate(data.digests)
        if (lacking := [each for key, each in distinct.items() if key + digest not in entries])
    }
    batches = [{row: needs[row] for row in rows} for rows in batched(list(needs))]
    stage = "Describing faces" if data.kind == "face" else "Describing voices"
    unsaved: dict[str, cache.Arrays] = {}
    try:
        for fresh in parallel(lambda batch: _embed(data, batch), batches, stage, progress) if needs else ():
            entries |= fresh
            # Why a file could not be read may have nothing to do with its content.
            unsaved |= {key: each for key, each in fresh.items() if use_cache and "unreadable" not in each}
            if len(unsaved) >= STORED_AT_ONCE:
                cache.store(unsaved)
                unsaved = {}
    finally:
        if unsaved:
            cache.store(unsaved)
    return {key: _gathered([entries[key + digest] for digest in data.digests]) for key in distinct}


def _embed(data: Dataset, needs: dict[int, list[Extractor]]) -> dict[str, cache.Arrays]:
    @memoised
    def read(row: int, finder: "Finder | None", condition: str) -> cache.Arrays:
        try:
            if not condition:
                sample = data.sample(row, finder)
            elif "sample" in (clean := read(row, finder, "")):
                sample = CONDITIONS[data.kind][condition].apply(clean["sample"])
            else:
                return clean
        except UserError as error:
            return _failed(error)
        return {"sample": sample, "quality": measures(data.kind, [sample])[0]}

    entries: dict[str, cache.Arrays] = {}
    for extractor in {each for lacking in needs.values() for each in lacking}:
        assert extractor.front_end
        rows = (row for row in needs if extractor in needs[row])
        own = {
            extractor.key + data.digests[row]: read(row, extractor.finder, extractor.condition)
            for row in rows
        }
        entries |= own
        if usable := {key: each for key, each in own.items() if "sample" in each}:
            samples = [each["sample"] for each in usable.values()]
            try:
                columns = {"vector": extractor.front_end.embed(samples)}
            except UserError as error:  # A damaged network must not stop the other front-ends.
                entries |= dict.fromkeys(usable, _failed(error))
                continue
            if extractor.guard:
                columns["vector"], columns["setting"] = extractor.guard.inspect(samples, columns["vector"])
            for row, (key, each) in enumerate(usable.items()):
                entries[key] = {name: column[row] for name, column in columns.items()} | {
                    "quality": each["quality"]
                }
    return entries


def _failed(error: UserError) -> cache.Arrays:
    unreadable = {} if isinstance(error, NothingFound) else {"unreadable": np.array(True)}
    return {"problem": np.array(str(error))} | unreadable


def _gathered(entries: Sequence[cache.Arrays]) -> Extraction:
    example = next(
        (each for each in entries if "vector" in each), dict.fromkeys(("vector", "quality"), np.zeros(1))
    )
    columns = {
        name: np.array([each.get(name, np.zeros_like(array)) for each in entries])
        for name, array in example.items()
    }
    problems = np.array([str(each.get("problem", "")) for each in entries], object)
    readable = np.array(["unreadable" not in each for each in entries])
    return Extraction(columns["vector"], columns["quality"], problems, readable, columns.get("setting"))
