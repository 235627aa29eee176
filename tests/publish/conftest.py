import pytest


@pytest.fixture(autouse=True, scope="package")
def _offline_datasets(tmp_path_factory):
    """Its settings are patched rather than the environment, which other tests' downloads read."""
    import datasets

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
        patch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
        patch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path_factory.mktemp("datasets"))
        yield
