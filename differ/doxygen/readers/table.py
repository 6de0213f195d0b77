"""Every reader, the best carrier first. A new reader is a module and a line here."""

from differ.doxygen.readers import listings, pages, tagfile, xml
from differ.doxygen.readers.drawings import reader as drawings

READERS = (
    xml.READER,
    pages.READER,
    drawings.READER,
    tagfile.READER,
    listings.READER,
)
