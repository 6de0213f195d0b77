"""What a user would script: python -m benchmarks.baselines doxmlparser|xml|pages|maps FOLDER."""

import sys
from pathlib import Path

from lxml import etree


def _file_compounds(folder: Path) -> list[Path]:
    index = etree.parse(folder / "index.xml")
    return [folder / f"{refid}.xml" for refid in index.xpath("compound[@kind='file']/@refid")]


def with_doxmlparser(folder: Path) -> dict[str, list[str]]:
    import doxmlparser

    compounds = (
        doxmlparser.compound.parse(f, True).get_compounddef()[0] for f in _file_compounds(folder)
    )
    return {c.get_location().file: [i.get_valueOf_() for i in c.get_includes()] for c in compounds}


def whole_xml(folder: Path) -> dict[str, list[str]]:
    parser = etree.XMLParser(huge_tree=True, recover=True)
    compounds = (etree.parse(file, parser).getroot()[0] for file in _file_compounds(folder))
    return {
        c.find("location").get("file"): [i.text for i in c.findall("includes")] for c in compounds
    }


def whole_pages(folder: Path) -> dict[str, list[str]]:
    parser = etree.HTMLParser()
    links = etree.parse(next(folder.glob("files.*")), parser).xpath("//td/a[@class='el']/@href")
    pages = ((link, etree.parse(folder / link, parser)) for link in links if link[:4] != "dir_")
    entries = "//div[@class='textblock']/code"
    return {
        link: ["".join(code.itertext()) for code in page.xpath(entries)] for link, page in pages
    }


def whole_maps(folder: Path) -> dict[str, range]:
    return {file.name: range(len(etree.parse(file).getroot())) for file in folder.iterdir()}


if __name__ == "__main__":
    readers = {"doxmlparser": with_doxmlparser, "xml": whole_xml, "pages": whole_pages}
    read = (readers | {"maps": whole_maps})[sys.argv[1]]
    print(sum(map(len, read(Path(sys.argv[2])).values())), "includes")
