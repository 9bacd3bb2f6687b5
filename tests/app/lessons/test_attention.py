import numpy as np

from tests.app.reading import lines_in, numbers_in

FIELD = "Radius N # #"


def table(student):
    """A row for each neighbour: j, q − k, δ, the logit, its weight, its value and their product."""
    rows = (numbers_in(line) for line in lines_in(student.window.desk.panel.sheet))
    return np.array([row for row in rows if len(row) == 7])


def test_the_lesson(student):
    s = student
    s.begins("You have already met attention")
    heaviest = s.sheet("Weight 0 #")
    s.types("Raise Width to #%")
    assert s.sheet("Weight 0 #") < heaviest

    s.begins("A fixed rule for the weights")
    score, change = s.controls("mIoU # (#)")
    s.reads("The # neighbours…mIoU is #, down from #", len(table(s)), score, score - change)
    assert (np.diff(table(s)[:, 4]) <= 0).all()
    s.types("Lower Bandwidth to #")
    s.reads("weight of # to itself", table(s)[0, 4])

    s.begins("Scalar attention: learn the score")
    before = table(s)
    s.reads("neighbour # does, with a weight of #", before[:, 4].argmax(), before[:, 4].max())
    s.chooses("Channel 1")
    assert (table(s)[:, 4] == before[:, 4]).all()
    assert (table(s)[:, 5] != before[:, 5]).any()

    s.begins("Vector attention: weights by channel")
    before = table(s)
    s.reads("just # neighbours", len(before))
    s.chooses("Channel 1")
    assert (table(s)[:, 4] != before[:, 4]).any()

    s.begins("Global against local")
    reached, nodes = s.sheet(FIELD)
    s.reads("these # nodes, that is # billion", nodes, nodes**2 / 1e9)
    s.reads("at most # neighbours", max(s.outcome.model.description.settings.neighbours))
    s.reads("one: #% of", 100 * reached / nodes)
    s.types("Set Neighbours to #")
    s.reads("shrinks to #%", 100 * s.sheet(FIELD)[0] / nodes)

    s.begins("Position: fixed or learned")
    s.reads("falls from #", s.controls("mIoU #"))
    s.presses()
    s.reads(" to #. Switch", s.controls("mIoU #"))
    s.presses("In weights")
    s.reads("and it is #", s.controls("mIoU #"))

    s.begins("Invariant, or equivariant?")
    s.presses()
    s.reads("All # keep", s.controls("# of…kept their label"))

    s.begins("Four kernels, one sum")
    panes = np.reshape(s.canvas("Bilateral # …Σw = # Dilated # …Σw = #…LLC # …Σw = # Attention # …Σw = #"), (4, 2))
    s.reads("# kernels, one sum", len(panes))
    s.reads("reads # fixed taps…for # lookalike…weigh # neighbours", panes[1:, 0])
    for total in panes[:, 1]:
        s.reads("add up to #", total)
    s.types("Raise Colour to #")
    assert s.canvas("Bilateral # pixels") > 2 * panes[0, 0]
