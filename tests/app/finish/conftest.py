from tests.app.networks.conftest import no_quiet_moment, scan  # noqa: F401
