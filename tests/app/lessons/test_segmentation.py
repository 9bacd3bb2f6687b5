import numpy as np
from scipy import ndimage

BRANCHES = "Rate # # × # # # Rate # # × # # # Rate # # × # # # Rate # # × # # #"


def branches(student):
    """Rows of the rate, the field's sides, the pixels read and the output."""
    return np.reshape(student.sheet(BRANCHES), (4, 5))


def patches(student):
    labels = student.outcome.columns
    return sum(ndimage.label(labels == each)[1] for each in np.unique(labels))


def test_the_lesson(student):
    s = student
    s.begins("A pixel cannot label itself")
    before = patches(s)
    s.types("Raise Locality to #")
    assert patches(s) < before / 2

    s.begins("Context at several scales")
    s.reads("rates #, #, # and #", branches(s)[:, 0])
    s.reads("#% of the taps", s.sheet("share #% #% #% #%")[-1])
    s.types("Lower Map size to # px")
    s.reads("reads # pixel", branches(s)[-1, 3])

    s.begins("Context by averaging")
    *sides, read = s.sheet("output 1 bin # × # #")
    s.reads("all # pixels", read)
    assert sides == s.status("map of # × #")
    s.presses()
    s.reads("more than # pixels", branches(s)[:, 3].max())

    s.begins("Context must not cost position")
    count, field, _ = s.sheet("# poolings # # 256")
    dilated, pooled = s.canvas("#% overlap…#% overlap")
    s.reads("After # poolings, one output stands for # × # pixels…#% overlap", count, field, field, pooled)
    s.reads("field of #", s.sheet(" 1-2-4 # 1 "))
    assert dilated == 100
    s.types("lower Object to # px")
    assert s.canvas("#% overlap…#% overlap")[1] < pooled

    s.begins("Levels of meaning")
    s.reads("consulted # neighbours", s.outcome.model.description.settings.neighbours[0])
    s.chooses("encoder4.block1")

    s.begins("Join what with where")
    look = s.outcome.look
    s.reads("about # nodes", len(look.stage_nodes(look.layers[s.outcome.layer].stage)))
    s.chooses("decoder1.block1")

    s.begins("A latent space")
    s.reads("each point # numbers", s.outcome.look.features(s.outcome.layer)[1].shape[1])
    s.chooses("Labels")

    s.begins("Learn it end to end")
    s.reads("need # painted", s.status("# points painted"))
    s.chooses("Point Transformer")
    s.reads("mIoU of #", s.controls("mIoU #"))
