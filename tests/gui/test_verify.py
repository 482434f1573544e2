from identity_app.recognition.demo import PROBES
from tests.files import photo, speech
from tests.gui.samples import counts, doubtful_photo


def test_two_samples_get_a_verdict_in_words(user):
    page = user.opens("Verify")
    user.drops(user.find("Drop a photo or a recording", within=page.first), photo("Coral"), photo("Coral", 2))
    user.sees("The same person")
    user.sees("evidence that this is one person")
    user.drops(page.second.stage, speech("Cobalt"))
    user.sees("A face cannot be compared with a voice")
    user.drops(page.first.stage, speech("Coral"))
    user.sees("evidence that these are different people")
    assert page.scale.llr < 0
    user.clicks("Clear", page.first)
    user.sees("No verdict yet")


def test_a_sample_is_verified_against_a_name(user, enrolled, tmp_path):
    page = user.opens("Verify")
    user.clicks("A sample and a name")
    user.will_choose(tmp_path / "missing.wav")
    user.clicks("Choose a file…")
    user.sees("missing.wav: Cannot open the file")
    user.will_choose(PROBES / "slate.opus")
    user.clicks("Choose a file…")
    user.types("Name", "Nemo")
    user.sees("Nobody in the gallery is called Nemo")
    user.types("Name", "Synthetic Slate")
    user.sees("The same person")
    same = page.scale.llr
    user.types("Name", "Synthetic Coral")
    user.waits(lambda: page.scale.llr is not None)
    assert page.scale.llr < 0 < same


def test_what_could_be_the_person_can_be_confirmed(user, enrolled, workspace, tmp_path):
    page = user.opens("Verify")
    user.clicks("A sample and a name")
    user.types("Name", "Synthetic Coral")
    page.take(
        [
            doubtful_photo(
                tmp_path, lambda path: workspace.identity.verify_name("Synthetic Coral", path).llr > 1
            )
        ]
    )
    user.sees("Could be the same person")
    user.clicks("Confirm, and enrol…")
    user.clicks("Enrol")
    user.sees("The same person")
    assert counts(enrolled)["Synthetic Coral"] == (5, 2)
