import pytest

from identity_app.errors import UserError
from identity_app.media.tables import read_table


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_accents_survive_each_way_that_a_spreadsheet_saves(tmp_path, encoding):
    (tmp_path / "people.csv").write_text("person;source\nInès;a\nSøren;b\nMuñoz;c\n", encoding)
    assert read_table(tmp_path / "people.csv", ("person",)) == [("Inès",), ("Søren",), ("Muñoz",)]


@pytest.mark.parametrize("separator", ",;\t|")
def test_a_title_and_other_columns_are_passed_over(tmp_path, separator):
    rows = [["People, by source"], [], ["Source", "note", "Person"], ["a", "", '"Lee, Ann"'], ["", "", ""]]
    (tmp_path / "people.csv").write_text("\n".join(map(separator.join, rows)), "utf-8-sig")
    assert read_table(tmp_path / "people.csv", ("person", "source")) == [("Lee, Ann", "a")]


def test_labels_that_differ_only_in_case_are_refused(tmp_path):
    (tmp_path / "people.csv").write_text("person,source\nAnn,Studio\nBo,studio\n")
    with pytest.raises(UserError, match="Studio and studio"):
        read_table(tmp_path / "people.csv", ("person", "source"))


def test_names_in_two_scripts_stay_as_they_are(tmp_path):
    (tmp_path / "people.csv").write_text(
        "person,source\n燎庇闯撂燎,zoë-2\n燎庇闯撂,bob-1\nbob,zoë-2\n", "utf-8"
    )
    assert read_table(tmp_path / "people.csv", ("person",)) == [("燎庇闯撂燎",), ("燎庇闯撂",), ("bob",)]
