import xml.etree.ElementTree as ET

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD_NAMES = ["</script><b>", "a|{b}", '"\\', "权重", "\\N&amp;", "<!-- {{data}} -->", "]]>"]


def texts(element):
    return [text.text.strip() for text in element.iter(f"{SVG}text") if text.text.strip()]


def groups(drawing, kind):
    found = ET.fromstring(drawing.svg).iter(f"{SVG}g")
    return [group for group in found if group.get("class", "").split()[0] == kind]


def boxes(drawing):
    """The texts of each box, by the name of its value."""
    found = [texts(group) for group in groups(drawing, "node")]
    return {box[0].split(" =")[0]: box for box in found if box}


def frames(drawing):
    return [texts(group)[0] for group in groups(drawing, "cluster") if texts(group)]


def words(drawing):
    return " ".join(texts(ET.fromstring(drawing.svg)))
