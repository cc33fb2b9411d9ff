import pytest

from tools.japanese.edition import write_pages


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """The pages of the Japanese edition."""
    folder = tmp_path_factory.mktemp("ja")
    write_pages(folder, overwrite=False)
    return folder
