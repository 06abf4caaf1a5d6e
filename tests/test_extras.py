import sys

from sentry.support.extras import missing_extra


def test_the_hint_fits_how_the_command_was_installed(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert "`pip install '.[model]'`" in missing_extra("triage", "model")
    (tmp_path / "uv-receipt.toml").write_text('[tool]\nrequirements = [{ name = "sol-sentry", extras = ["watch"] }]')
    assert "`uv tool install '.[model,watch]'`" in missing_extra("triage", "model")
