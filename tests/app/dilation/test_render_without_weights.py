from latticescope.convolution import weights
from latticescope_app.cli import main


def test_the_network_is_not_rendered_without_its_weights(qapp, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(weights, "fetched_weights", lambda: None)
    assert main(["render", "dilation", str(tmp_path / "network.png"), "--set", "topic=network"]) == 1
    assert "no weights yet" in capfd.readouterr().err
    assert not list(tmp_path.iterdir())
