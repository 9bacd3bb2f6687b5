import numpy as np

ERRORS = "square No code # VQ # Sparse # LCC # LLC # Lattice #"


def row(student, code):
    """Its atoms, error, reach and worst step along the path."""
    return student.sheet(f"worst step…{code} # # # #")


def test_the_lesson(student):
    s = student
    s.begins("Vector quantisation")
    s.reads("these # atoms…is # at a single", s.status("# atoms"), s.sheet("nearest atom # b"))
    assert np.allclose(np.unique(s.outcome.findings.tracks["VQ"].jumps), [0, 2**0.5])

    s.begins("Sparse coding: few atoms, from anywhere")
    atoms, _, reach, _ = row(s, "Sparse")
    s.reads("only # here…is # against VQ's #", atoms, reach, row(s, "VQ")[2])
    s.types("Lower Sparsity to #")
    assert row(s, "Sparse")[1] < 0.005
    assert row(s, "Sparse")[2] >= reach

    s.begins("LCC: pay for distance")
    weights = s.outcome.findings.codes["LCC"].weights
    s.reads("sum to #. Now the descriptor is # of…and # of", weights.sum(), weights)
    s.types("Raise LCC locality to #")
    assert row(s, "LCC")[:3] == row(s, "VQ")[:3]

    s.begins("LLC: the same idea, in one solve")
    s.reads("here #", row(s, "LLC")[0])
    s.types("Raise LLC neighbours to #")
    s.reads("uses all #", row(s, "LLC")[0])

    s.begins("Why near beats few")
    _, vq, sparse, _, llc, _ = s.sheet(ERRORS)
    s.reads("error of #…turns, and leaves #…atoms, and leaves #", vq, sparse, llc)
    s.types("Raise Waves to #")
    assert min(s.sheet(ERRORS)) > 5 * llc

    s.begins("The lattice was a code all along")
    atoms, error, _, step = row(s, "Lattice")
    s.reads("# near atoms…sum to #, and an error of #", atoms, s.outcome.findings.codes["Lattice"].weights.sum(), error)
    assert step < 0.05
    s.presses()

    s.begins("Real descriptors")
    s.reads("# × # cells of # directions make #", s.sheet("#×# cells × # directions = #"))
    s.reads("sum of # atoms", s.sheet("all #"))
    shared = s.canvas("fires in # of")
    s.presses()
    s.reads("shrinks to # atom", s.status("# of 128 atoms each"))
    assert s.canvas("fires in # of") < shared / 2

    s.begins("Pool the codes in a pyramid")
    cells, atoms, features = s.status("# cells × # atoms = # features")
    s.reads("each of # atoms in # cells gives #", atoms, cells, features)
    s.reads("maximum is # or #", np.unique(s.outcome.findings.pooled[:, 1])[::-1])
    s.presses()
    assert len(np.unique(s.outcome.findings.pooled[:, 1])) > 100

    s.begins("The reward: a linear classifier")
    linear, kernel = (np.array(s.sheet(f"{svm}…vectors µs{' #' * 15}")[1::3]) for svm in ("Linear", "Intersection"))
    s.reads("is O(#)", linear.max() / linear.min())
    s.reads("keeps # vectors…grows to #", linear[-1], kernel[-1])
    s.types("Raise Codebook size to #")
