"""Photos and recordings: misses, the cache, the cases and the exports."""

import csv
import json
import os
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from identity_app.evaluation import Dataset, cache, choose, compare, export
from identity_app.evaluation.cases import rank_probe, worst_errors
from identity_app.evaluation.exporting import export_scores
from identity_app.recognition.demo import PEOPLE, demo_gallery


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(PEOPLE, tmp_path / "people", ignore=shutil.ignore_patterns("*.opus"))


def compared(data, **options):
    """The comparison, and the stages that it went through."""
    stages = set()
    models = choose(data, ["pixels"], ["cosine", "gaussian"], installed=["descriptor"])
    return compare(data, models, progress=lambda stage, *_: stages.add(stage), **options), stages


def test_a_missed_face_counts_but_clutter_and_copies_do_not(folder):
    own = folder / "Synthetic Teal"
    Image.new("RGB", (200, 200), "grey").save(own / "wall.png")
    (own / "notes.txt").write_text("not a photo")
    shutil.copy(own / "photo-1.jpg", own / "z.jpg")
    found, _ = compared(Dataset.at("face", folder))
    assert [name.split("/")[1] for name, _ in found.skipped] == ["notes.txt", "z.jpg"]
    trials, wall = (
        found.protocol.trials,
        [item.name for item in found.data.items].index("Synthetic Teal/wall.png"),
    )
    for result in found.results:
        assert np.array_equal(np.isinf(result.scores), (trials.enrolled == wall) | (trials.probes == wall))
        assert result.missed == 1
        assert result["eer"] > 0
        assert result["rank_1"] < 1


def test_a_second_run_computes_nothing_until_a_file_changes(folder):
    first, _ = compared(Dataset.at("face", folder))
    second, stages = compared(Dataset.at("face", folder))
    assert not stages
    assert all(
        np.array_equal(each.figures, second[each.name].figures, equal_nan=True) for each in first.results
    )
    assert os.name == "nt" or cache.place().stat().st_mode & 0o077 == 0
    photo = folder / "Synthetic Teal" / "photo-1.jpg"
    Image.open(photo).rotate(5).save(photo)
    third, _ = compared(Dataset.at("face", folder))
    assert not any(np.array_equal(each.scores, third[each.name].scores) for each in first.results)


def test_the_cache_is_bounded_and_survives_damage(monkeypatch):
    monkeypatch.setattr(cache, "LARGEST_BYTES", 250_000)
    for key in "abcd":
        cache.store({key: {"x": np.zeros(12_000)}})
    assert set(cache.fetch("abcd")) == {"c", "d"}
    assert cache.place().stat().st_size < 250_000
    cache.place().write_bytes(b"rubbish" * 1000)
    assert cache.fetch("abcd") == {}
    cache.store({"e": {"x": np.ones(2)}})
    assert cache.fetch("e")["e"]["x"].tolist() == [1, 1]


@pytest.mark.parametrize("kind", ["face", "voice"])
def test_nothing_of_a_gallery_is_cached(tmp_path, kind):
    with demo_gallery() as demo:
        found = compare(Dataset.of_gallery(kind, demo.identity.gallery))
        export(found, tmp_path / "report.html")
    assert not found.failures
    assert found.results[0]["eer"] < 0.2
    assert not cache.place().exists()
    assert {"face": "data:image/jpeg", "voice": "data:audio/flac"}[kind] in (
        tmp_path / "report.html"
    ).read_text("utf-8")


def test_the_worst_errors_and_a_probe(folder):
    found, _ = compared(Dataset.at("face", folder))
    best, same = found.results[0], found.protocol.trials.same
    mistakes = worst_errors(found, best)
    for truth, extreme in ((True, min), (False, max)):
        first = next(each for each in mistakes if each.same == truth)
        assert dict(first.llrs)[best] == extreme(best.llrs[same == truth])
        assert (first.items[0].person == first.items[1].person) == truth
    rankings = rank_probe(found, folder / "Synthetic Coral" / "photo-2.jpg")
    assert [each.people[0][0] for each in rankings] == ["Synthetic Coral"] * 3


def test_exports_are_private_and_names_stay_text(folder, tmp_path):
    data = Dataset.at("face", folder)
    items = [replace(i, person=f"<b>$x^{i.person}", name=f"=1+1<b>{i.name}") for i in data.items]
    found, _ = compared(replace(data, title="<b>", items=items))
    out = tmp_path / "out"
    for suffix in ("html", "csv", "json", "png", "svg"):
        export(found, out / f"x.{suffix}")
    export_scores(found, out / "scores.csv")
    assert os.name == "nt" or all(each.stat().st_mode & 0o077 == 0 for each in out.iterdir())
    page = (out / "x.html").read_text("utf-8")
    assert "<b>" not in page
    assert "&lt;b&gt;$x^Synthetic" in page
    assert set(re.findall(r'(?:src|href)="(\w*)', page)) == {"data"}
    assert page.count("data:image/svg+xml") == 6
    table, scores = (
        list(csv.DictReader((out / name).read_text("utf-8-sig").splitlines()))
        for name in ("x.csv", "scores.csv")
    )
    listed = json.loads((out / "x.json").read_text())["models"]
    assert (
        [float(row["cllr"]) for row in table]
        == [row["cllr"] for row in listed]
        == [round(r["cllr"], 6) for r in found.results]
    )
    assert [float(row[found.results[0].name]) for row in scores] == found.results[0].scores.tolist()
    assert scores[0]["probe"].startswith("'=")
    assert Image.open(out / "x.png").width > 1000
