import numpy as np

from latticescope.networks.nodes import _FLATTENING

TAPS = "(0, 0, 0) # …(−1, −1, 2) # …(−1, 2, −1) # …(−2, 1, 1) # …(2, −1, −1) # …(1, −2, 1) # …(1, 1, −2) # "
SCALE = "σ = # # vertices; the point hears # nodes"


def test_the_lesson(student):
    s = student
    s.begins("A cloud has no grid")
    s.reads("list of # points", s.given.count)
    s.presses()
    assert s.controls("# of # kept their label") == [s.given.count] * 2

    s.begins("Project it to an image")
    s.sheet("Image, north up")
    s.presses()

    s.begins("Cut it into voxels")
    nodes = s.outcome.labelling.prediction.layout.survey.nodes.xyz
    s.reads("about # million", np.ceil(np.ptp(nodes * _FLATTENING, axis=0)).prod() / 1e6)
    s.reads("only about # contain", s.status("# nodes"))
    s.presses()

    s.begins("Or work on the points themselves")
    first, second = s.sheet("k N # … N/4 #")
    s.reads("keeps # of", second / first)

    s.begins("BCL: learn the lattice's blur")
    weights, remainders = s.sheet(TAPS), set()
    s.reads("same # weights for the same # offsets", len(weights), s.status("# taps"))
    for sample in range(2553, 2559):
        s.pins(sample)
        remainders.add(s.sheet("= 7 # ("))
        assert s.sheet(TAPS) == weights
    assert len(remainders) > 1
    s.presses()
    assert s.sheet(TAPS) != weights

    s.begins("Who mixes, and what is mixed")
    s.reads("so d = #", s.sheet("d = #"))
    s.types("Raise Normal to #")

    s.begins("Slice wherever you like")
    s.reads("only # points are splatted, and all # are", s.sheet("Splatted # points Sliced at #"))
    s.sheet("no input is in reach")
    s.types("Raise Position to #")
    assert s.sheet("Heard here #") > 0

    s.begins("SPLATNet: coarser and coarser lattices")
    sigma, vertices, heard = s.sheet(SCALE)
    taps = s.sheet("# y = slice") + 1  # the last bar's number
    s.reads("stacks # BCLs…with # learned", len(s.outcome.model.description.settings.widths), taps)
    s.reads("lattice, with σ = # m", sigma)
    s.presses()
    s.reads("With σ = # m", (after := s.sheet(SCALE))[0])
    assert after[1] < vertices / 100
    assert after[2] > heard * 100
