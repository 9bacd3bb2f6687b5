def test_the_lesson(student):
    s = student
    s.begins("The exact sum weighs every pair")
    s.reads("these # points make #", s.given.count, s.given.count**2)
    s.reads("leaves #% of", s.canvas("#% of all pairs"))
    s.types("Raise Width to #%")
    s.reads("Now #% of", s.canvas("#% of all pairs"))

    s.begins("Let a box speak for its points")
    s.reads("with # term to", s.canvas("boxes × # term"))
    s.types("Raise Effort to #")
    s.reads("With # terms", s.canvas("boxes × # term"))
    assert s.sheet(" FGT # …s # dB")[1] > 100

    s.begins("Blur a coarse grid instead")
    nodes, taps = s.canvas("# nodes, # taps")
    s.reads("with # taps…touches #ᵈ corners, and that all # nodes", taps, s.canvas("to #d corners"), nodes)
    s.presses()
    s.reads("keeps # vertices", s.canvas("Lattice # vertices"))

    s.begins("Ask a random sample")
    s.reads("with # leaves. Each point sends # random", s.canvas("# leaves, # samples"))
    s.reads("from # dB", s.sheet("KD-tree # …s # dB")[1])
    s.types("Raise Effort to #")
    s.reads("With # samples…to # dB", s.canvas("leaves, # samples"), s.sheet("KD-tree # …s # dB")[1])

    s.begins("A simplex has few corners")
    s.reads("d = #, where a point touches # vertices…against # of", s.canvas("At d = # a point has # …cell has #"))
    s.types("Raise Dimensions to #")
    s.reads("now # against #", s.sheet("grid: # lattice: #")[::-1])

    s.begins("A wider filter is less work")
    s.reads("width of # px, this photo's # pixels", s.setting("sigma_space"), s.given.count)
    s.reads("need about # vertices", s.status("# vertices"))
    s.types("Raise Space to # px")
    s.reads("About # vertices remain", s.status("# vertices"))

    s.begins("No method wins everywhere")
    s.reads("within # dB", s.canvas("within # dB"))
    assert s.sheet("Here it wins # of") > 0
