from xml.etree.ElementTree import Element, SubElement, indent, tostring

from engine.formats.elan.xml_lines import leaf, lines_of

AWKWARD = "a & b <c> \"d\" 'e'\r\n\tü"


def test_the_lines_are_those_that_element_tree_writes():
    root = Element("ROOT", NAME=AWKWARD)
    SubElement(root, "EMPTY", NAME="")
    tier = SubElement(root, "TIER")
    written = {tier: [leaf("VALUE", text) for text in (AWKWARD, "")]}
    ours = "\n".join(lines_of(root, written))

    for text in (AWKWARD, ""):
        SubElement(tier, "VALUE").text = text
    indent(root)
    assert ours == tostring(root, encoding="unicode")
