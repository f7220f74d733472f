"""A page preloads every stylesheet and script that it needs, so that imports do not load sequentially."""

from game.templatetags.preloads import list_with_imports


def test_imports_are_followed_across_directories_and_listed_once():
    asset_paths = list_with_imports(["cards/table.css", "cards/table.js"])
    assert asset_paths[:4] == ["cards/table.css", "cards/table.js", "cards/felt.css", "cards/hypothesis.css"]
    assert {"site/live.js", "site/live/dom.js"} < set(asset_paths)
    assert len(asset_paths) == len(set(asset_paths))
