import pytest

from detectors.filesystem import write_atomically


def test_a_file_appears_only_when_complete_and_replaces_the_old_one(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with write_atomically(path) as temporary_path:
        temporary_path.write_text("new")
        assert path.read_text() == "old"
    assert (path.read_text(), list(tmp_path.iterdir())) == ("new", [path])


def test_an_exception_removes_the_temporary_file(tmp_path):
    with pytest.raises(ZeroDivisionError), write_atomically(tmp_path / "file") as temporary_path:
        temporary_path.write_text("partial")
        raise ZeroDivisionError
    assert list(tmp_path.iterdir()) == []


def test_the_first_of_two_directory_writers_wins(tmp_path):
    path = tmp_path / "directory"
    with write_atomically(path) as slower, write_atomically(path) as faster:
        for directory, name in (slower, "slower"), (faster, "faster"):
            directory.mkdir()
            (directory / name).touch()
    assert [child.name for child in path.iterdir()] == ["faster"]
