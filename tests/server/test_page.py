"""The server's pages and the arc diagrams, in Chromium."""

import shutil
from itertools import combinations, product
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from server_support import rule_pipeline, serving

from loraparse import Pipeline, from_tokens
from loraparse.analysis.items import Segment

MARKUP = """<img src=x onerror="ran=1"></title></svg><script>ran=1</script> &amp; <b>bold</b>"""

# Each element's font size, then the pixel of the background, then that of the text's colour painted over it.
PAINT = """(elements, background) => elements.map((element) => {
  const style = getComputedStyle(element);
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  return [parseFloat(style.fontSize), ...[background, style.color].map((colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data];
  })];
})"""

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        options = ["--disable-gpu", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)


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
    with serving(WithMorphology(ls=rules.ls, wx=rules.wx, ud=rules.ud), max_body=50_000) as client:
        yield client


def parse(page, text):
    page.get_by_label("Text", exact=True).fill(text)
    page.get_by_role("button", name="Parse").click()


def downloaded(page):
    """The name and the text of the file that the download link saves."""
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    return download.value.suggested_filename, Path(download.value.path()).read_text(encoding="utf-8")


def boxes(locator):
    return locator.evaluate_all("elements => elements.map(element => element.getBoundingClientRect().toJSON())")


def overlap(a, b):
    return a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]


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
    expect(page.locator(".doubtful .relation")).to_have_text(["obj?"])

    for _ in range(page.locator("form :is(button, select):visible").count() + 1):
        page.keyboard.press("Tab")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    saved = Path(download.value.path()).read_text(encoding="utf-8")
    assert saved == site.pipeline.parse("Go maybe.\n\nParle du thé.").to_conllu()

    for key in ("Tab", "Tab", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#readout")).to_contain_text("obj of \u2068Go\u2069 (word 1), confidence 0.40")
    assert boxes(page.locator(".head-frame:visible")) == boxes(first.locator(".cell").first)
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("tr.doubtful td:visible")).to_contain_text(["2", "maybe", "1 Go", "obj", "0.40 doubtful"])
    assert only_local(page, site.url)


def test_markup_in_the_text_stays_text(page):
    rules = rule_pipeline()
    rules.wx.rule = lambda line: [Segment(0, len(line.text), (line.text,), ("X",))]  # one word, with all the markup
    with serving(WithMorphology(ls=rules.ls, wx=rules.wx, ud=rules.ud)) as client:
        page.goto(client.url)
        parse(page, MARKUP)
        page.locator(".cell").focus()
        for place in ("figcaption", "#readout", "#warnings", "tbody"):
            expect(page.locator(place)).to_contain_text(MARKUP)
        expect(page.locator(".form")).to_contain_text(MARKUP[:30])
    assert page.locator("main").locator("img, script, b").count() == 0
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
    parse(page, "a" * 60_000)
    expect(page.get_by_role("alert")).to_contain_text("over the limit of 50,000 bytes")
    parse(page, "Fine.")
    expect(page.get_by_role("status")).to_have_text("1 sentence, 2 words.")
    expect(page.get_by_role("alert")).to_be_empty()
    page.context.set_offline(True)
    parse(page, "Again")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(page.locator("figure")).to_have_count(0)
    expect(page.locator("#download")).to_be_hidden()


def test_nothing_old_is_shown_or_downloaded_during_a_parse(page, site):
    page.goto(site.url)
    parse(page, "Old text.")
    assert "# text = Old text." in downloaded(page)[1]
    site.pipeline.ud.open.clear()
    try:
        parse(page, "New text.")
        expect(page.get_by_role("progressbar")).to_be_visible()
        expect(page.locator("figure")).to_have_count(0)
        expect(page.locator("#download")).to_be_hidden()
        assert page.locator("#download").get_attribute("href") is None
        page.locator("textarea").fill("Newer text.")
    finally:
        site.pipeline.ud.open.set()
    expect(page.locator("#stale")).to_be_visible()
    expect(page.locator("#download")).to_be_hidden()
    page.locator("textarea").fill("New text.")
    assert downloaded(page) == ("parsed.conllu", site.pipeline.parse("New text.").to_conllu())


def test_results_are_marked_while_the_form_differs_from_them(page, site):
    def expect_stale(stale):
        expect(page.locator("#stale")).to_be_visible(visible=stale)
        expect(page.locator("#download")).to_be_visible(visible=not stale)

    page.goto(site.url)
    parse(page, "It rains.")
    expect_stale(False)
    page.get_by_label("Language").select_option("German")
    expect_stale(True)
    page.get_by_label("Language").select_option("")
    expect_stale(False)
    parse(page, "")
    expect_stale(True)


def test_mixed_text_runs_in_the_direction_of_its_language(page, site):
    page.goto(site.url)
    page.get_by_label("Language").select_option("Arabic")
    parse(page, "أعلنت Microsoft عن (Windows) الجديد.")
    expect(page.locator("figure")).to_have_attribute("dir", "rtl")
    lefts = [box["left"] for box in boxes(page.locator(".cell"))]
    assert len(lefts) == 8
    assert lefts == sorted(lefts, reverse=True)
    expect(page.locator('.form [dir="ltr"]')).to_have_text(["Microsoft", "Windows"])  # so brackets are mirrored
    page.locator(".cell").first.press("ArrowLeft")
    expect(page.locator(".cell").nth(1)).to_be_focused()


def test_typed_text_survives_examples_and_a_reload(page, site):
    box, language = page.locator("textarea"), page.get_by_label("Language")
    page.goto(site.url)
    box.fill("My own\ntext.")
    page.get_by_role("button", name="Français").click()
    expect(page.locator("figcaption")).to_contain_text("Les enfants")
    box.press("Control+z")
    expect(box).to_have_value("My own\ntext.")
    expect(page.locator("#stale")).to_be_visible()

    language.select_option("German")
    page.reload()
    expect(box).to_have_value("My own\ntext.")
    expect(language).to_have_value("German")

    for name in ("Français", "Русский"):
        page.get_by_role("button", name=name).click()
    page.reload()
    page.get_by_role("button", name="Restore my text").click()
    expect(box).to_have_value("My own\ntext.")
    expect(language).to_have_value("German")
    expect(page.locator("#restore")).to_be_hidden()


def test_a_doubtful_language_shows_its_confidence(page):
    class Unsure(Pipeline):
        def parse_many(self, texts, **options):
            for document in super().parse_many(texts, **options):
                document.sentences[0].language_confidence = 0.1
                yield document

    rules = rule_pipeline()
    with serving(Unsure(ls=rules.ls, wx=rules.wx, ud=rules.ud)) as client:
        page.goto(client.url)
        parse(page, "Ok.\n\nParle du thé.")
        expect(page.locator("figcaption small")).to_have_text(["English? confidence 0.10", "French"])


def test_a_long_text_shows_progress_can_be_cancelled_and_has_pages(page, site):
    text = "\n\n".join(f"{number} {'x' * 170}." for number in range(1, 121))  # three requests
    held = []

    def hold_the_second_request(route):
        held.append(route)
        if len(held) != 2:
            route.continue_()

    page.goto(site.url)
    page.route("**/trees", hold_the_second_request)
    parse(page, text)
    expect(page.get_by_role("status")).to_have_text("Parsing… 46% of the text: 56 sentences, 168 words.")
    assert page.get_by_role("progressbar").evaluate("bar => bar.position") == pytest.approx(0.465, abs=0.005)
    expect(page.locator("figure")).to_have_count(50)
    while len(held) < 2:
        page.evaluate("0")  # playwright calls its handlers only during a call
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("status")).to_have_text("Stopped after 46% of the text: 56 sentences, 168 words.")
    name, part = downloaded(page)
    assert (name, part.count("# text")) == ("parsed.incomplete.conllu", 56)

    page.get_by_role("button", name="Parse").click()
    assert downloaded(page) == ("parsed.conllu", site.pipeline.parse(text).to_conllu())
    expect(page.locator("#pages option")).to_have_text(["1–50", "51–100", "101–120"])
    page.get_by_label("Sentences", exact=True).select_option("101–120")
    expect(page.locator(".word:first-child .form")).to_have_text([str(number) for number in range(101, 121)])
    page.get_by_role("button", name="Previous").click()
    expect(page.locator(".word:first-child .form")).to_have_text([str(number) for number in range(51, 101)])


def test_trees_fit_the_window(page, site):
    page.goto(site.url)
    parse(page, " ".join(" ".join(["Word"] * (length - 1)) + "." for length in (3, 18, 45)))
    figures = page.locator("figure")
    for width, views in {1280: ["full", "plain", "compact"], 360: ["full", "compact", "compact"]}.items():
        page.set_viewport_size({"width": width, "height": 720})
        for index, view in enumerate(views):
            expect(figures.nth(index)).to_have_attribute("data-view", view)
        assert all(0 <= box["left"] < box["right"] <= width for box in boxes(page.locator(".cell, .relation, .arc")))
    page.get_by_label("View").select_option("full")
    expect(figures.last).to_have_attribute("data-view", "full")


def crossing_arcs():
    """A document whose words are wide for their length, and whose arcs cross."""
    words = ["విశ్వవిద్యాలయంలో", "மருத்துவமனைக்கு", "বিশ্ববিদ্যালয়ের", "WWWWWWWW", "MMMMMMMM", "a", "i", ","]
    document = from_tokens([words])
    for word, head in zip(document.words, (4, 5, 1, 0, 4, 8, 3, 4), strict=True):
        word.head, word.deprel, word.feats, word.confidence = head, "nsubj:outer", "Case=Nom", word.id / 8
    return document


@pytest.mark.parametrize("compact", [False, True])
def test_nothing_is_drawn_over_a_word_or_a_relation(page, compact):
    page.set_content(crossing_arcs().to_html())
    page.get_by_label("Compact").set_checked(compact)
    texts, arcs = boxes(page.locator("bdi:is(.form *, .relation *, .feature)")), boxes(page.locator(".arc"))
    assert (len(texts), len(arcs)) == (24, 8)
    assert not any(overlap(a, b) for a, b in combinations(texts, 2))
    sides = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}
    lines = [arc | {other: arc[side]} for arc in arcs for side, other in sides.items()]
    assert not any(overlap(text, line) for text, line in product(texts, lines))

    low, high = ("top", "bottom") if compact else ("left", "right")
    for arc, cell in zip(arcs, boxes(page.locator(".cell")), strict=True):
        centre = (cell[low] + cell[high]) / 2
        assert min(abs(arc[low] - centre), abs(arc[high] - centre)) <= 1  # the arrow points at its word


@pytest.mark.parametrize(("scheme", "background"), [("light", "#fff"), ("dark", "#121212")])
def test_a_diagrams_text_is_legible(page, scheme, background):
    """At least 12 px, and with the contrast of 4.5 that WCAG asks for."""

    def luminance(pixel):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in (byte / 255 for byte in pixel)]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    page.emulate_media(color_scheme=scheme)
    page.set_content(crossing_arcs().to_html())
    page.locator(".word").last.evaluate("word => word.classList.add('wrong')")
    for size, *pixels in page.locator(".relation, .form, .upos, .feature, .switch").evaluate_all(PAINT, background):
        darker, lighter = sorted(map(luminance, pixels))
        assert size >= 12
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5


def test_the_openapi_page_works_and_loads_nothing_from_elsewhere(page, site):
    page.goto(f"{site.url}/docs")
    page.get_by_text("Parse one text or many").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"deprel": "root"')
    assert only_local(page, site.url)
