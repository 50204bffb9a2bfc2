import pytest

from tclf.base.errors import InputError
from tclf.base.files import atomic_write
from tclf.base.memory import memory_limit


@pytest.mark.parametrize("name", ["a" * 251 + ".csv", "票" * 83 + ".csv"], ids=["latin", "han"])
def test_a_file_may_have_the_longest_name_that_the_system_allows(tmp_path, name):
    with atomic_write(tmp_path / name) as file:
        file.write(b"whole")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {name: b"whole"}


@pytest.mark.parametrize("stated", ["inf", "nan", "8G"])
def test_a_memory_limit_that_is_no_size_is_refused(monkeypatch, stated):
    monkeypatch.setenv("TCLF_MEMORY_GB", stated)
    with pytest.raises(InputError, match="must be a number"):
        memory_limit()
