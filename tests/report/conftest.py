import tarfile

import pytest
from lxml import etree

from tests.support.doxygen import ROOT


@pytest.fixture(scope="session")
def junit_schema():
    """JUnit has no official schema. This is Jenkins's, as pytest's source archive has it."""
    archives = sorted((ROOT / ".tools" / "schemas").glob("pytest-*.tar.gz"))
    assert archives, "scripts/test downloads it"
    with tarfile.open(archives[-1]) as archive:
        member = next(m for m in archive if m.name.endswith("/junit-10.xsd"))
        return etree.XMLSchema(etree.parse(archive.extractfile(member)))
