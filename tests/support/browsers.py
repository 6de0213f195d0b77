"""Real browsers, at the sizes that readers have."""

from contextlib import contextmanager
from typing import NamedTuple

from tests.support.tools import program

_QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
_QUIET_FIREFOX = {"network.dns.disabled": True, "network.connectivity-service.enabled": False}


class Screen(NamedTuple):
    browser: str
    width: int
    height: int


SCREENS = {
    "desktop": Screen("chromium", 1280, 800),
    "phone": Screen("chromium", 390, 750),
    "firefox": Screen("firefox", 1280, 800),
}


@contextmanager
def launched(name):
    from playwright.sync_api import sync_playwright  # the quick tier has none

    with sync_playwright() as playwright:
        if name == "firefox":
            # This channel drives the system's Firefox, through WebDriver BiDi.
            browser = playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=program("firefox-esr"),
                firefox_user_prefs=_QUIET_FIREFOX,
            )
        else:
            browser = playwright.chromium.launch(
                executable_path=program("chromium"), args=_QUIET_CHROMIUM
            )
        yield browser
        browser.close()


@contextmanager
def visiting(browser, screen):
    """Gives a function that opens an address. No page may fail, ask anything, or load anything."""
    troubles = []
    context = browser.new_context(viewport={"width": screen.width, "height": screen.height})

    def visit(address):
        page = context.new_page()
        page.set_default_timeout(20_000)
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: troubles.append(dialog.dismiss() or "dialog"))
        page.on(
            "request",
            lambda r: r.is_navigation_request() or r.url[:5] == "data:" or troubles.append(r.url),
        )
        page.goto(address)
        return page

    yield visit
    context.close()
    assert troubles == []


def first_screen(page):
    """Returns the text that shows without scrolling."""
    return page.evaluate("""() => {
        const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), seen = [];
        while (walker.nextNode()) {
            const range = new Range();
            range.selectNode(walker.currentNode);
            const { top, bottom, right, height } = range.getBoundingClientRect();
            const shows = height && top >= 0 && bottom <= innerHeight && right <= innerWidth;
            if (shows) seen.push(walker.currentNode.data);
        }
        return seen.join("");
    }""")
