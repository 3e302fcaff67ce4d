"""The pages in Chromium."""

import shutil

import pytest

pytestmark = pytest.mark.browser

VERBS = pytest.mark.parametrize("verb", ["report", "audit", "history"])
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
NAMES = "#rows > tbody:not([hidden]) > tr > th"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "These tests need `chromium` on the PATH."
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, pages):
    """Open a page. An error, a dialog or a request for anything else fails the test."""
    trouble, opened = [], []

    def open_page(verb, **options):
        address = pages[verb].as_uri()
        page = browser.new_page(offline=True, **options)
        opened.append(page)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda x: x.url == address or trouble.append(x.url))
        page.goto(address)
        return page

    yield open_page
    for page in opened:
        page.close()
    assert trouble == []


def names(page):
    return page.locator(NAMES).all_text_contents()


def brightness(page):
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    return int(colour.removeprefix("rgb(").split(",")[0])


@VERBS
def test_light_dark_and_narrow(visit, markup, verb):
    page = visit(verb, color_scheme="dark")
    assert brightness(page) < 50
    page.get_by_role("button", name="Dark", pressed=True).click()
    assert brightness(page) > 200
    assert any(markup in name for name in names(page))
    page.locator(".opener").first.click()
    for width in (1280, 800, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_sorting_and_filtering_by_keyboard(visit):
    page = visit("report")
    assert page.locator("#shown").text_content() == "401 of 401 shown"
    page.get_by_role("button", name="Selected", exact=True).press("Enter")
    assert names(page)[0] == "groups.catalogue"
    page.keyboard.press("Enter")
    assert names(page)[:2] == ["skills.gone", "skills.s000"]
    for first in ("skills.s001", "skills.s000"):
        page.get_by_role("button", name="Headroom", exact=True).press("Space")
        assert (names(page)[0], names(page)[-2:]) == (first, ["roles.lead", "skills.gone"])
    page.keyboard.press("/")
    page.keyboard.type("SHARED/007")
    assert names(page) == ["roles.lead"]
    part = page.get_by_role("cell", name="shared/007.md", exact=True)
    assert not part.is_visible()
    page.get_by_role("button", name="roles.lead").press("Enter")
    assert part.is_visible()
    page.locator("#filter").fill("s00")
    page.get_by_label("status", exact=True).select_option("failed")
    assert names(page) == ["skills.s001"]
    assert page.locator("#shown").text_content() == "1 of 401 shown"


def test_the_treemap_is_one_tab_stop_and_filters_the_table(visit):
    page = visit("report")
    stop = page.locator('#map [tabindex="0"]')
    stop.focus()
    first = page.locator("#readout").text_content()
    page.keyboard.press("ArrowRight")
    assert page.locator("#readout").text_content() == stop.get_attribute("title") != first
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "filter"
    page.locator('#map [data-path="CLAUDE.md"]').click()
    assert sorted(names(page)) == ["files.CLAUDE.md", "hosts.claude-code"]


def test_a_bar_passes_its_ceiling_only_when_the_budget_does(visit):
    page = visit("report")
    ends = page.locator("tbody:has(.bar b)").evaluate_all("""rows => rows.map(row => [
        row.dataset.status,
        row.querySelector(".bar i:last-of-type").getBoundingClientRect().right
            > row.querySelector(".bar b").getBoundingClientRect().left,
    ])""")
    assert {tuple(end) for end in ends} == {("failed", True), ("warned", False), ("passed", False)}


def test_a_flag_opens_to_its_sections(visit):
    page = visit("audit")
    page.locator("#filter").fill("claude.md")
    page.locator("#rows").get_by_role("button", name="CLAUDE.md").click()
    assert page.get_by_text("load-justified").is_visible()


def test_history_lines_lie_under_their_ceilings(visit):
    page = visit("history")
    page.locator("#filter").fill("files grow")
    assert names(page) == ["files.CLAUDE.md"]
    line, ceiling = (
        page.locator(f"tbody:not([hidden]) .{name}").evaluate("path => path.getBBox().y")
        for name in ("line", "ceiling")
    )
    assert ceiling < line


def test_without_scripts_every_row_is_open(visit):
    page = visit("report", java_script_enabled=False)
    assert page.locator(".more").last.is_visible()
    assert not page.locator("#filter").is_visible()
