from identity_app.recognition.demo import PROBES
from tests.files import photo
from tests.gui.samples import counts


def test_a_pile_is_grouped_and_the_groups_are_named(user, workspace, tmp_path):
    (tmp_path / "empty.jpg").touch()
    page, gallery = user.opens("Group"), workspace.identity.gallery
    pile = [photo("Coral", n) for n in (1, 2, 3, 4)] + [photo("Cobalt", n) for n in (1, 2)]
    user.drops(page, *pile, tmp_path / "empty.jpg")
    user.sees("1 file skipped")
    assert user.tiles("Groups") == ["Group 1, 4 faces", "Group 2, 2 faces"]
    user.picks("Members", str(photo("Coral", 4)))
    user.clicks("Split off")
    for name, size in (("Coral", 3), ("Cobalt", 2)):
        user.sees(f"Who is this? {size} faces")
        user.types("Name", name)
        user.clicks("Enrol")
        user.sees(f"Enrolled {name}")
    assert counts(gallery) == {"Coral": (3, 0), "Cobalt": (2, 0)}
    user.clicks("Undo")
    user.waits(lambda: user.tiles("Groups") == ["Coral, 3 faces", "Group 2, 2 faces", "Group 3, 1 face"])


def test_a_group_of_someone_enrolled_is_offered_their_name(user, enrolled):
    user.drops(user.opens("Group"), PROBES / "slate.opus")
    user.waits(lambda: user.tiles("Groups") == ["Synthetic Slate?, 1 recording"])
    user.clicks("Enrol")
    user.sees("Enrolled as Synthetic Slate")
    assert counts(enrolled)["Synthetic Slate"] == (4, 3)
