"""The pages, in Chromium."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from server_support import rule_pipeline, serving

from loraparse import Pipeline
from loraparse.analysis.items import Segment

MARKUP = """<img src=x onerror="ran=1"></title></svg><script>ran=1</script> &amp; <b>bold</b>"""

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    """A page with its `requested` addresses. A script's error, or anything that the policy blocks, fails the test."""
    page, faults = browser.new_page(), []
    page.requested = []
    page.on("request", lambda request: page.requested.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    yield page
    page.close()
    assert faults == []


class WithMorphology(Pipeline):
    def parse_many(self, texts, **options):
        for document in super().parse_many(texts, **options):
            document.warnings = [f"Beware of {document.text}"]
            for word in document:
                word.lemma, word.feats = word.text.lower(), f"Form={word.text}|Number=Sing"
            yield document


@pytest.fixture(scope="module")
def site():
    rules = rule_pipeline()
    with serving(WithMorphology(ls=rules.ls, wx=rules.wx, ud=rules.ud), max_body=2000) as client:
        yield client


def parse(page, text):
    page.get_by_label("Text", exact=True).fill(text)
    page.get_by_role("button", name="Parse").click()


def only_local(page, url):
    return all(address.removeprefix("blob:").startswith((f"{url}/", "data:")) for address in page.requested)


def test_the_keyboard_alone_gets_trees_and_their_download(page, site):
    page.goto(site.url)
    expect(page.locator("textarea")).to_be_focused()
    page.keyboard.insert_text("Go maybe.\n\nParle du thé.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_have_text("2 sentences, 8 words.")
    expect(page.locator("figcaption small")).to_contain_text(["English", "French"])
    first = page.locator("figure").first
    expect(first.locator(".lemma")).to_have_text(["go", "maybe", "."])
    expect(first.locator(".feature")).to_contain_text(["Form=Go", "Number=Sing"])
    expect(page.locator(".doubtful title")).to_have_text(["obj, confidence 0.40"])

    for _ in range(page.locator("button, select").count() + 1):
        page.keyboard.press("Tab")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    saved = Path(download.value.path()).read_text(encoding="utf-8")
    assert saved == site.pipeline.parse("Go maybe.\n\nParle du thé.").to_conllu()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("cell", name="0.40")).to_be_visible()
    assert only_local(page, site.url)


def test_markup_in_the_text_stays_text(page):
    rules = rule_pipeline()
    rules.wx.rule = lambda line: [Segment(0, len(line.text), (line.text,), ("X",))]  # one word, with all the markup
    with serving(WithMorphology(ls=rules.ls, wx=rules.wx, ud=rules.ud)) as client:
        page.goto(client.url)
        parse(page, MARKUP)
        for place in ("figcaption", "svg", ".warning", "tbody"):
            expect(page.locator(place)).to_contain_text(MARKUP)
    assert page.locator("#trees").locator("img, script, b").count() == 0
    assert page.evaluate("window.ran") is None


def test_examples_and_the_chosen_language_work_on_a_phone(page, site):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(site.url)
    for name, direction in {"Русский": "ltr", "日本語": "ltr", "العربية": "rtl"}.items():
        page.get_by_role("button", name=name).click()
        expect(page.locator("figcaption")).to_contain_text(page.locator("textarea").input_value())
        expect(page.locator("figure")).to_have_attribute("dir", direction)
    page.get_by_label("Language").select_option("German")
    parse(page, "a long sentence " * 10 + "x" * 200)
    expect(page.locator("figcaption small")).to_have_text("German")
    page.get_by_text("Table of words").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_errors_are_shown_and_then_cleared(page, site):
    page.goto(site.url)
    parse(page, "a" * 3000)
    expect(page.get_by_role("alert")).to_contain_text("over the limit of 2,000 bytes")
    parse(page, "a. " * 101)
    expect(page.get_by_role("status")).to_contain_text("The first 100 sentences are drawn")
    expect(page.get_by_role("alert")).to_be_empty()
    page.context.set_offline(True)
    parse(page, "Again")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(page.locator("figure")).to_have_count(0)
    expect(page.locator("#download")).to_be_hidden()


def test_the_openapi_page_works_and_loads_nothing_from_elsewhere(page, site):
    page.goto(f"{site.url}/docs")
    page.get_by_text("Parse one text or many").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"deprel": "root"')
    assert only_local(page, site.url)
