from latticescope_app.document.page import Source
from latticescope_app.shell.snapshot import settle


def test_hidden_tiles_let_go_of_the_last_photo(window):
    window.session.look(filter="Joint upsampling")
    settle(window)
    window.session.open_page("filter", Source(sample="chelsea"), lambda page: page)
    settle(window)
    tiles = window.desk.panel.canvas.tiles
    assert tiles
    assert all(each.part.image is window.session.shown.given.image for each in tiles)
