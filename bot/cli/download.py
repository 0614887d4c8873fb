from bot.cli.running import report


def download() -> None:
    """Fetch the models that find names and search by meaning now, so that no start needs the network."""
    from bot.ml.embedding.assets import prepared_model, prepared_reranker
    from bot.privacy.detection.assets import prepared_assets

    for prepare in (prepared_assets, prepared_model, prepared_reranker):
        print(f"Ready: {prepare(report)}")
