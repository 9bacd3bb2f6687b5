TANK, FLOOR = (191, 419), (450, 150)  # (row, column) in the motorcycle's photo
LAMP, ROCKET, SKY = (385, 198), (250, 322), (300, 400)  # in the rocket's


def test_the_lesson(student):
    s = student
    s.begins("What catches the eye?")
    assert s.part("Saliency")[TANK] > 0.8 > 0.1 > s.part("Saliency")[FLOOR]
    s.chooses("Saliency")

    s.begins("First, forget the detail")
    s.reads("So # pixels become # elements", s.given.count, s.status("# superpixels"))
    s.types("Lower Superpixels to #")

    s.begins("Uniqueness: near in place")
    s.reads("U = #", s.sheet("U = #"))
    s.types("Lower Uniqueness to #")
    s.reads("falls to #", s.sheet("U = #"))

    s.begins("Distribution: near in colour")
    s.reads("V = #", tank := s.sheet("V = #"))
    s.pins(FLOOR[0] * s.given.image.shape[1] + FLOOR[1])
    assert s.sheet("V = #") > 2 * tank
    s.chooses("Uniqueness")

    s.begins("Ask for both")
    s.reads("k = #", s.setting("emphasis"))
    floor = s.part("Saliency")[FLOOR]
    s.types("Raise Emphasis to #")
    assert s.part("Saliency")[FLOOR] < floor / 2
    assert s.part("Saliency")[TANK] > 0.7

    s.begins("Back to the pixels")
    s.reads("d = #", s.sheet("d = #"))
    s.types("Raise Colour to #")

    s.begins("Contrast is not meaning")
    assert min(s.part("Saliency")[LAMP], s.part("Saliency")[ROCKET]) > 0.8
    s.types("Raise Framing prior to #")
    assert s.part("Saliency")[LAMP] < 0.5 < s.part("Saliency")[SKY]
