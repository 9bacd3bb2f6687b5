import numpy as np

from tests.app.reading import lines_in

SIMPLEX = "and their weights 0 # # # # 1 # # # # 2 # # # #"


def corners(student):
    """(3, 3) the coordinates of the point's vertices."""
    return np.reshape(student.sheet(SIMPLEX), (3, 4))[:, :3]


def weights(student):
    """Each ends a row of the last step's arithmetic."""
    lines = lines_in(student.window.desk.panel.sheet)
    (start,) = [place for place, line in enumerate(lines) if line[0] == "z"]
    return [float(line[-1]) for line in lines[start + 1 :][:3]]


def test_the_lesson(student):
    s = student
    s.begins("A filter becomes a cloud of dots")
    s.reads("its # pixels", s.sheet("# samples"))
    s.types("Raise Value to #")

    s.begins("Count the dimensions")
    vertices = corners(s)
    edge, dimensions = np.linalg.norm(vertices[1] - vertices[0]), s.sheet("d = #")
    s.reads("modulo # has", s.sheet("each coordinate modulo #"))
    s.doubts("has d = #, and edges of length #", dimensions, edge)
    s.reads("has # coordinates, but they sum to #", vertices.shape[1], abs(vertices.sum(axis=1)).max())
    s.reads("plane: d = #", dimensions)
    s.reads("from (#, #, #) to (#, #, #) has length √#", *vertices[:2], edge**2)
    s.presses()
    s.reads("now modulo #", s.sheet("each coordinate modulo #"))

    s.begins("B makes the lattice, E carries the data")
    first, second, _ = np.reshape(s.sheet("11T # # # B # # # # # #"), (3, 3)).T
    s.reads("#° apart", np.degrees(np.arccos(first @ second / (first @ first))))
    s.reads("every length by #", s.sheet("αEp # #")[1])
    s.types("Type #, # under")
    s.reads("still scales by #, but B now scales by #", s.sheet("αEp # # Bp # #")[1::2])

    s.begins("Find the triangle without searching")
    rounded = s.canvas("(#, #, #), above the plane")
    s.reads("multiple of #", s.sheet("r = #·round"))
    s.reads("gives (#, #, #), which sums to #", rounded, sum(rounded))
    s.presses()
    s.reads("vertex (#, #, #)", s.sheet("moves by 3 r # # #"))

    s.begins("Weights are areas, not distances")
    found = weights(s)
    s.reads("here #, # and #…always #", found, len(found))
    s.reads("d + # corners", len(found) - s.sheet("d = #"))
    s.types("Type #, # under")
    s.reads("corner gets #", min(weights(s)))

    s.begins("Splat")
    s.reads("The # samples touch only # vertices", s.sheet("# samples, # vertices"))
    s.types("Raise Space to #%")
    s.reads("and # vertices are", s.status("# vertices"))

    s.begins("Blur")
    behind, here, ahead = s.sheet("# behind + # here + # ahead")
    s.reads("keeps # of what it holds, and takes #", here, (behind + ahead) / 2)
    s.reads("first pass, #%", s.sheet("#% kept"))
    s.presses()
    s.reads("last pass, #%", s.sheet("#% kept"))

    s.begins("Slice, and divide")
    s.reads("# vertices cannot hold # values", s.sheet("# samples, # vertices")[::-1])
    *_, result, was = s.sheet("result was # # # #")
    s.reads("in at # and comes out at #", was, result)
    sliced = s.sheet("× mass 0 # # # 1 # # # 2 # # #")[::3]
    s.presses()
    assert s.sheet("b value mass 0 # # # 1 # # # 2 # # #")[::3] == sliced

    s.begins("Is that a Gaussian?")
    variances = s.sheet("average # # # #")
    s.reads("average # from the splat, # from the blurs and # from the slice. That makes #", variances)
    assert abs(s.sheet("α = # makes") ** 2 - variances[-1]) < 0.01
    s.presses()
