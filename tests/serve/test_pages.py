"""The front page and the OpenAPI page, in a real browser."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

pytestmark = pytest.mark.xdist_group("serve")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # No network but the service.
]


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.arguments.extend(FLAGS)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without it.
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


def find(browser, selector):
    return browser.find_elements("css selector", selector)


def wait_for(browser, selector, text):
    def shown(_):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)"
        return any(text in found for found in browser.execute_script(script, selector))

    WebDriverWait(browser, 60, 0.1).until(shown)


def paste(browser, text):
    """The driver cannot type an emoji."""
    script = "text.value = arguments[0]; text.dispatchEvent(new Event('input'))"
    browser.execute_script(script, text)


def test_typing_shows_the_label_and_marks_the_words(browser, service):
    browser.get(service.url)
    find(browser, "textarea")[0].send_keys("I forgot my password")
    wait_for(browser, "#marked", "I forgot my password")
    assert find(browser, "#label")[0].text == "account"
    assert "password" in [mark.text for mark in find(browser, "#marked mark.for")]
    find(browser, "#classes button")[-1].click()
    wait_for(browser, "#marked mark.against", "password")
    assert browser.get_log("browser") == []


def test_markup_in_a_text_or_a_label_stays_text(browser, service):
    browser.get(service.url)
    text = (
        "😀😀 <script>document.title='run'</script> <b>charged</b> &amp; <img src=x> twice, refund"
    )
    text += " refund invoice payment billed"
    paste(browser, text)
    wait_for(browser, "#marked", text)
    assert find(browser, "#label")[0].text == service.marked_up
    assert "refund" in [mark.text for mark in find(browser, "#marked mark.for")]
    assert find(browser, "main img, main script, #marked :not(mark)") == []
    assert browser.title == "Try the classifier"


def test_the_page_says_why_there_is_no_answer(browser, service):
    browser.get(service.url)
    paste(browser, "zzzzqq")
    wait_for(browser, "#why", "knows no word")
    paste(browser, "a " * 100_001)
    wait_for(browser, "#error", "200,000 characters")
    browser.get_log("browser")  # Drops the browser's own note of the refusal.


def test_the_openapi_page_works_with_no_network(browser, service):
    browser.get(f"{service.url}/docs")
    wait_for(browser, ".opblock-summary-path", "predict")
    find(browser, ".opblock-summary-control")[0].click()
    wait_for(browser, "button.execute", "Execute")
    find(browser, "button.execute")[0].click()
    wait_for(browser, ".live-responses-table", '"probability"')
    assert browser.get_log("browser") == []
