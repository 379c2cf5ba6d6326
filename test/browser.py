"""The `robodyn` command as a process, and headless Chromium to look at its pages."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def page_at(url):
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("needs chromium")
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=chromium, args=[*flags, "--enable-unsafe-swiftshader"]
        )
        page = browser.new_page(viewport={"width": 900, "height": 600})
        page.set_default_timeout(90_000)
        page.route(lambda address: "//127.0.0.1" not in address, lambda route: route.abort())
        page.goto(url)
        yield page
        browser.close()


_HAS = "text => [...document.querySelectorAll('input, textarea')].some(x => x.value.includes(text))"


def has(page, text):
    """Whether some field has this text."""
    return page.evaluate(_HAS, text)


def shows(page, text):
    """Waits until it has."""
    page.wait_for_function(_HAS, arg=text, polling=200)


@contextmanager
def command(*words, env=None):
    line = [sys.executable, "-m", "robodyn_ros.cli", *map(str, words)]
    with subprocess.Popen(line, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()
