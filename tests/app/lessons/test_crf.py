import numpy as np


def row(student, name):
    """For the pinned pixel: −U/T, the messages of appearance and smoothness, and the belief."""
    return student.sheet(f"{name} # + # + # → #")


def test_the_lesson(student):
    s = student
    s.begins("Each pixel on its own")
    s.sheet("Motorcycle: wrong, truly Floor")
    s.reads("probability #", row(s, "Motorcycle")[-1])
    s.presses()

    s.begins("Energy, and the Gibbs distribution")
    floor, motorcycle = row(s, "Floor"), row(s, "Motorcycle")
    s.reads("costs # more…is # times", motorcycle[0] - floor[0], np.exp(floor[0] - motorcycle[0]))
    s.reads("# against #", floor[-1], motorcycle[-1])
    s.types("Raise Temperature to #")
    s.reads("even out to # and #", row(s, "Floor")[-1], row(s, "Motorcycle")[-1])

    s.begins("A Markov field: ask the neighbours")
    s.reads("reach of # px…from # to #", s.setting("sigma_smooth"), s.sheet("mIoU #, from #")[::-1])
    s.types("Raise Smoothness weight to #")
    s.sheet("Motorcycle: wrong, truly Floor")

    s.begins("The dense CRF: ask everyone alike")
    s.reads("about # equal votes…rises to #", s.sheet("Floor: fixed about # equal"), s.sheet("mIoU #,"))
    s.types("Raise Appearance reach to # px")
    s.reads("falls to #", s.sheet("mIoU #,"))

    s.begins("Potts never repels")
    s.reads(
        "Floor gets #, Motorcycle # and Shelves #", [row(s, each)[1] for each in ("Floor", "Motorcycle", "Shelves")]
    )
    s.types("Raise Colour width to #")
    s.reads("grows to #", row(s, "Motorcycle")[1])

    s.begins("Mean-field is repeated filtering")
    s.reads("After iteration #", s.canvas("Iteration # of"))
    assert s.sheet("Motorcycle: wrong…votes Floor #%") > 50
    s.presses()
    s.reads("At iteration #", s.canvas("Iteration # of"))
    s.sheet("Floor: fixed")
    s.presses()
    s.reads("by iteration #", s.canvas("Iteration # of"))
    assert row(s, "Floor")[-1] > 0.95

    s.begins("What does mean-field minimise?")
    s.reads("weights are # here", max(s.setting("weight", "weight_smooth")))
    s.reads("belief stays at #", belief := row(s, "Motorcycle")[-1])
    s.reads("entropy stays at #", s.sheet("Entropy #"))
    s.types("Raise Iterations to #")
    s.reads("entropy stays at #", s.sheet("Entropy #"))
    assert row(s, "Motorcycle")[-1] == belief

    s.begins("Keeping score with mIoU")
    overlaps = s.sheet("and gain Wall… # +…Motorcycle… # +…Shelves… # +…Floor… # +…Bench… # +")
    s.reads("here #. So", np.mean(overlaps))
    s.reads("bench, at #…floor, at #", overlaps[4], overlaps[3])
    s.reads("#% of it", s.sheet("and gain…Bench #"))
    s.presses()

    s.begins("It breaks things too")
    score, _, fixed, broken = s.sheet("mIoU #, from # # fixed, # broken")
    s.reads("fixes about # pixels, in blue, and breaks about #", fixed, broken)
    s.types("Raise Appearance weight to #")
    after = s.sheet("mIoU #, from # # fixed, # broken")
    assert after[0] <= score
    assert after[2] > fixed
    assert after[3] > broken
