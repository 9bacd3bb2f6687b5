FIELD = "field # × # B "  # of stack A
OUTPUT = "output (1, #, #, 5)"


def test_the_lesson(student):
    s = student
    s.begins("Spread the taps")
    *kernel, rate = s.sheet("Stack A…operations #×# r# …Stack B")
    s.reads("At rate #, on the left, a # × # kernel still reads # pixels", rate, kernel, s.sheet("A reads #"))
    s.reads("field of # × #", s.canvas(FIELD))
    parameters = s.sheet("Stack A…512×512 # …Stack B")
    s.types("Raise Rate to #")
    s.reads("grows to # × #, and the layer still has # parameters", s.canvas(FIELD), parameters)
    assert s.sheet("Stack A…512×512 # …Stack B") == parameters

    s.begins("How large is the output?")
    side, kernel, rate, output = (
        s.sheet("data (1, #,…kernel"),
        s.sheet("kernel (#, 3, 2"),
        s.setting("sum_rate"),
        s.sheet(OUTPUT),
    )
    s.doubts("n − #(k", (side - output[0]) / (kernel - 1))
    s.reads("(k − #).”…r(k − #), and here r = #", [kernel - (side - output[0]) / rate] * 2, rate)
    s.reads("input of side # and kernel of side #…output is # × #", side, kernel, output)
    s.types("Raise Rate to #")
    s.reads("spans # pixels", span := s.sheet("span e…+ 1 = #"))
    assert span > side

    s.begins("Rate and stride are independent")
    s.reads("rate # and stride #, and puts out # × #", s.setting("sum_rate", "sum_stride"), s.sheet(OUTPUT))
    span = s.sheet("span e…+ 1 = #")
    s.types("Raise Stride to #")
    s.reads("output is # × #", s.sheet(OUTPUT))
    assert s.sheet("span e…+ 1 = #") == span

    s.begins("Stack the layers")
    table = s.sheet("Stack A… r# # … r# # … r# # …Stack B")
    s.reads("Rates #, # and # see…from # to # to #", table[::2], table[1::2])
    s.doubts("see # × # pixels", s.canvas(FIELD))
    s.types("Rate to #")
    s.reads("takes to see # × #", s.canvas(FIELD))

    s.begins("Which stack has the holes?")
    s.reads("# layers at rate # leave", s.setting("a_depth"), max(s.setting("a1_rate", "a2_rate", "a3_rate")))
    s.reads("it reads # of its # pixels", s.sheet("A reads # of #"))
    s.reads(
        "at rate # throughout, reads # of #", min(s.setting("b1_rate", "b2_rate", "b3_rate")), s.sheet("B reads # of #")
    )
    s.types("first layer to #")
    read, field = s.sheet("B reads # of #")
    assert read == field

    s.begins("Holes show in the picture")
    s.reads("rates #-#-#, on the left…Rates #-#-#, on the right", s.canvas("A #-#-# field…B #-#-# field"))
    _, left, _, right = s.sheet("in all # 512×512 # …in all # 512×512 #")
    s.reads("same # parameters", left)
    assert left == right
    s.presses()
    left, right = s.canvas("# holes Read…# holes")
    s.reads("cause: # holes", left)
    assert right == 0

    s.begins("Coprime is not enough")
    s.reads("These are #, # and #", s.setting("grid_rate1", "grid_rate2", "grid_rate3"))
    s.reads("leave # holes", s.sheet("with # holes"))
    s.reads("width of #. The last sets copies of that # apart", s.sheet("step 3 # > #")[::-1])
    s.types("Type #, #, # under")
    s.sheet("so no holes")

    s.begins("A rule of thumb, and an exact test")
    s.reads("rates #-#-#, and yet", s.setting("grid_rate1", "grid_rate2", "grid_rate3"))
    s.reads("leave # holes", s.sheet("with # holes…so passes"))
    s.presses()
    s.sheet("so rejects…so no holes")
