import re
import xml.etree.ElementTree as ET

import numpy as np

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


def crossed_labels(drawing):
    """The labels of frames and boxes that an arrow runs through."""
    curves = []
    for group in groups(drawing, "edge"):
        path = group.find(f"{SVG}path").get("d")
        points = np.array(re.findall(r"(-?[\d.]+),(-?[\d.]+)", path), float)
        t = np.linspace(0, 1, 60)[:, None]
        for a, b, c, d in zip(*(points[i::3] for i in range(4)), strict=False):
            curves.append((1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d)
    xs, ys = np.concatenate(curves).T
    crossed = []
    for group in groups(drawing, "cluster") + groups(drawing, "node"):
        for text in group.iter(f"{SVG}text"):
            x, y, size = (float(text.get(key)) for key in ("x", "y", "font-size"))
            width = 0.5 * size * len(text.text.strip())
            if ((x < xs) & (xs < x + width) & (y - 0.8 * size < ys) & (ys < y)).any():
                crossed.append(text.text)
    return crossed
