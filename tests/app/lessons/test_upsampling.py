import numpy as np

PSNR = "PSNR is # dB"


def errors(student):
    """Of each layer, in per cent."""
    return student.sheet("layer 1 #% …layer 2 #% …layer 3 #% …layer 4 #% ")


def zeros_in_a_window(student):
    found = student.outcome.findings
    return (found.result[: found.factor, : found.factor] == 0).sum()


def test_the_lesson(student):
    s = student
    s.begins("Going back up is a guess")
    coarse, fine = s.status("# × # to # × #")[::2]
    s.reads("block of # × #…PSNR of #", [fine / coarse] * 2, before := s.sheet(PSNR))
    s.types("Raise Factor to #")
    assert s.sheet(PSNR) < before

    s.begins("Bilinear, and where the samples sit")
    s.reads("sum to #, and reaches #", s.sheet("result original #"), s.sheet(PSNR))
    s.presses()
    s.reads("falls to #", s.sheet(PSNR))

    s.begins("Negative weights sharpen")
    across = s.sheet("xij × # × # × # × # × ")
    s.reads("blends # values…earns #", len(across), s.sheet(PSNR))
    assert np.sign(across).tolist() == [-1, 1, 1, -1]
    s.presses()

    s.begins("Unpooling remembers places")
    s.reads("other # values", zeros_in_a_window(s))
    s.reads("come back as #", s.sheet("result original # #")[1])
    s.types("Lower Factor to #")
    s.reads("# of every # values", zeros_in_a_window(s), s.outcome.findings.factor**2)

    s.begins("Deconvolution is a transpose too")
    s.reads("kernel of # and a stride of #", s.sheet("k = #, s = #"))
    assert s.sheet("result original #") != 1
    s.types("Raise Kernel to #")
    assert s.sheet("result original #") == 1

    s.begins("Move the photo, and the features follow")
    s.reads("moved by # px…it is # in every", s.setting("shift_x"), max(errors(s)))
    s.types("Set Shift across to # px")
    assert max(errors(s)) == 0

    s.begins("A stride breaks it")
    s.reads("shift of # px now changes the first pooled layer by #%", s.setting("shift_x"), errors(s)[1])
    s.reads("jump is #", s.canvas("4 · Max pool jump #"))
    s.types("Set Shift across to # px")
    assert np.flatnonzero(errors(s)).tolist() == [3]
    s.types("At # px all")
    assert max(errors(s)) == 0

    s.begins("Invariance forgets where")
    s.reads("changes by #%", s.sheet("change average # # #%")[-1])
    s.presses()
    s.reads("change is #%", s.sheet("change average # # #%")[-1])
