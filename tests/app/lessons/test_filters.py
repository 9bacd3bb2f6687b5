import numpy as np

SCORES = "# dB, SSIM…# dB, SSIM…# dB, SSIM…# dB, SSIM"  # noisy, Gaussian, bilateral and non-local means


def test_the_lesson(student):
    s = student
    s.begins("Every pixel is a weighted mean")
    s.reads("d = #", s.sheet("d = #"))
    blurred = s.sheet(")  →  (#, #, #)")
    s.types("Lower Space to # px")

    s.begins("Make colour part of the position")
    s.reads("d = #", s.sheet("d = # x y R G B"))
    assert not np.allclose(s.sheet(")  →  (#, #, #)"), blurred, atol=0.03)
    s.types("Raise Colour to #")
    assert np.allclose(s.sheet(")  →  (#, #, #)"), blurred, atol=0.01)

    s.begins("Choose your own meaning of near")
    s.reads("x reaches # px and y only # px", s.setting("sigma_x", "sigma_y"))
    s.reads("d to #", s.sheet("d = # x y L"))
    s.types("Raise y to # px")

    s.begins("Let another image decide")
    weights = "x y R G B # # # # #…sum to 1 0 # # # # # # #"
    before, value = s.sheet(weights), s.sheet("w·v (#, #, #)")
    s.types("Raise Added noise to #")
    assert s.sheet(weights) == before
    assert s.sheet("w·v (#, #, #)") != value

    s.begins("Fill in what was never measured")
    bicubic, guided = s.canvas("Mean error # Mean error #")
    s.reads("thinned by #", s.setting("factor"))
    s.reads("error is #, where bicubic interpolation leaves #", guided, bicubic)
    s.types("Raise Guide colour to #")
    s.reads("climbs to #", s.canvas("Mean error # Mean error #")[1])

    s.begins("Compare patches, not pixels")
    s.reads("by # numbers instead, so d = #", s.setting("components"), s.sheet("d = #"))
    s.reads("Gaussian reaches # dB, the bilateral filter # dB and non-local means # dB", s.canvas(SCORES)[1:])
    s.types("Lower Patch tolerance to #")
    assert s.canvas(SCORES)[3] < s.canvas(SCORES)[0] + 2

    s.begins("Where the family fails")
    noisy, gaussian, bilateral, _ = s.canvas(SCORES)
    s.reads("noise scores # dB, and after the bilateral filter still only # dB…wins with #", noisy, bilateral, gaussian)
    s.presses()
    assert s.canvas(SCORES) == sorted(s.canvas(SCORES))

    s.begins("What is removed is useful too")
    s.reads("back # times", s.setting("detail"))
    s.types("Set Detail to #")
    assert np.allclose(s.outcome.image, s.part("Base"), atol=1e-5)
    s.types("then to #")
    assert np.allclose(s.outcome.image, s.given.image, atol=1e-5)
