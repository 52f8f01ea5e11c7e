import pytest

from anxdb import versions


@pytest.mark.parametrize("part", versions.VERSIONS)
def test_someone_has_decided_whether_changed_code_is_a_new_version(part):
    assert versions.checksum(part) == versions.CHECKSUMS[part], (
        f"The {part} code has changed. In anxdb/versions.py, raise its version if any number can change, "
        f"and set its checksum to {versions.checksum(part)}."
    )


def test_altered_code_is_a_version_of_its_own(monkeypatch):
    released = versions.code_version("learning")
    monkeypatch.setattr(versions, "checksum", lambda part: "altered")
    assert versions.code_version("learning") != released
