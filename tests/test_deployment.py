"""What can be checked of the deployment files without Docker or Prometheus."""

import re

import yaml
from prometheus_client import generate_latest

from tests.support.stream import ROOT
from worker.settings import Settings
from worker.stream import metrics


def test_compose_publishes_on_loopback_only_and_uses_real_settings():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    assert all(port.startswith("127.0.0.1:") for s in services.values() for port in s["ports"])
    for name in ("worker", "dashboard"):
        used = {key.removeprefix("TONFALL_").lower() for key in services[name]["environment"]}
        assert used <= set(Settings.model_fields)


def test_the_alert_rules_use_metrics_that_exist():
    metrics.DEAD_LETTERS.labels("bad_json")
    used = set(re.findall(r"tonfall_\w+", (ROOT / "deploy/alerts.yml").read_text()))
    assert len(used) >= 5
    assert used <= set(re.findall(r"tonfall_\w+", generate_latest().decode()))


def test_the_docs_name_every_setting():
    page = (ROOT / "docs/settings.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in page] == []
