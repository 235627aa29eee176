import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvester.errors import HarvesterError
from harvester.store.atomic import whole_files
from harvester.store.settings import read_settings, save_settings
from harvester.store.workdir import Workdir


def test_files_written_together_stay_as_they_were_after_an_error(tmp_path):
    paths = [tmp_path / "a", tmp_path / "b"]
    paths[0].write_bytes(b"old")

    def write():
        with whole_files(*paths) as files:
            files[0].write(b"new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a", b"old")]


@given(st.sampled_from([b"", b"file:", "सभा".encode()]), st.binary(min_size=1, max_size=8))
def test_any_path_survives_being_stored(start, name):
    workdir = Workdir("/work folder")
    path = workdir.root / os.fsdecode(start + name.replace(b"/", b"_") + b".pdf")
    stored = workdir.stored_path(path)
    assert workdir.real_path(stored.encode().decode()) == path


def test_settings_keep_comments_and_take_any_letter_case(tmp_path):
    workdir = Workdir(tmp_path)
    workdir.settings.write_bytes(
        b'\xef\xbb\xbf# ours\r\n[Submit]\r\n\r\nQueue = "a"\r\nJOBS = 3\r\n'
    )
    save_settings(workdir, "submit", {"queue": "b"})
    assert read_settings(workdir, "submit", ["queue", "jobs"]) == {"queue": "b", "jobs": 3}
    assert workdir.settings.read_text().startswith("# ours")


@pytest.mark.parametrize(
    ("content", "cause"), [("[submit]\nqeue = 1", "no setting 'qeue'"), ("[submit", "not TOML")]
)
def test_a_mistake_in_the_settings_is_named(tmp_path, content, cause):
    workdir = Workdir(tmp_path)
    workdir.settings.write_text(content)
    with pytest.raises(HarvesterError, match=cause):
        read_settings(workdir, "submit", ["queue"])
