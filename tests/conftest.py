import os
from contextlib import contextmanager

import pytest

from models import Classifier, TonfallError
from tests.support.services import Kafka, Redis, Unavailable, program
from tests.support.stream import Stream


@contextmanager
def needed():
    """Skip where the machine lacks something. In CI, that is a failure."""
    try:
        yield
    except Unavailable as reason:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(reason))


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    with needed(), Kafka(tmp_path_factory.mktemp("kafka")) as broker:
        yield broker


@pytest.fixture
def redis(tmp_path):
    with needed(), Redis(tmp_path) as server:
        yield server


@pytest.fixture
def stream(kafka, tmp_path):
    with Stream(kafka, tmp_path) as topics:
        yield topics


@pytest.fixture(scope="session")
def fast():
    return Classifier("fast")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with needed():
        path = os.environ.get("CHROMIUM") or program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def accurate():
    with needed():
        try:
            return Classifier("accurate")
        except TonfallError as error:
            raise Unavailable(error) from error
