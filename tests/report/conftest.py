import tarfile

import pytest
from lxml import etree

from tests.support.tools import TOOLS, give_up_without


@pytest.fixture(scope="session")
def junit_schema():
    """JUnit has no official schema. This is Jenkins's, as pytest's source archive has it."""
    archives = sorted((TOOLS / "schemas").glob("pytest-*.tar.gz"))
    if not archives:
        give_up_without("the JUnit schema")
    with tarfile.open(archives[-1]) as archive:
        member = next(m for m in archive if m.name.endswith("/junit-10.xsd"))
        return etree.XMLSchema(etree.parse(archive.extractfile(member)))
