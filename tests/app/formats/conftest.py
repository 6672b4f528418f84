import pytest

from knightstour.app.formats.tours import read_tours


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Puts a text, or bytes, into a scratch file."""
    path = tmp_path_factory.mktemp("files") / "file.txt"

    def save(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def read(saved):
    return lambda content, **options: read_tours(saved(content), **options)
