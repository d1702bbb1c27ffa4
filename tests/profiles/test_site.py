import re
import shutil

import pytest
from selectolax.lexbor import LexborHTMLParser

from bootstrap.profiles import build_site, remove_site
from mln import InputError


@pytest.fixture(scope="module")
def site(build, family, odd_text, tmp_path_factory):
    folder = tmp_path_factory.mktemp("summary")
    build(folder, family + odd_text)
    return build_site(folder)[0].parent


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


def test_links_resolve_and_corpus_text_makes_no_markup(site, odd_text):
    pages = {path: LexborHTMLParser(path.read_text("utf-8")) for path in site.rglob("*.html")}
    for path, page in pages.items():
        assert not page.css("main script, main img, b, [onerror]")
        for node in page.css("[href], [src]"):
            address, _, fragment = (node.attrs.get("href") or node.attrs["src"]).partition("#")
            if node.tag == "a" and address.startswith("https://"):
                continue
            assert (path.parent / address).is_file() if address else page.css_first(f"#{fragment}")
    people = {
        path.name: page.css_first("h1").text() for path, page in pages.items() if path.parent.name == "people"
    }
    assert all(re.fullmatch(r"[a-z0-9-]+\.html", name) for name in people)
    assert set(people.values()) >= {block["person"] for block in odd_text}


def test_rebuilding_replaces_only_our_files(build, family, tmp_path):
    build(tmp_path, family)
    site = build_site(tmp_path)[0].parent
    (site / "CNAME").write_text("mine")
    build(tmp_path, family[:2])
    assert build_site(tmp_path)[1] == len(list((site / "people").iterdir())) == 1
    assert remove_site(tmp_path)
    assert [path.name for path in site.iterdir()] == ["CNAME"]
    (site / "index.html").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        build_site(tmp_path)
    assert not remove_site(tmp_path)
    assert (site / "index.html").read_text() == "mine"


@pytest.mark.parametrize("width", [360, 1280])
def test_search_open_a_person_and_follow_a_fact_to_its_source(browser, site, width):
    from playwright.sync_api import expect

    page = browser.new_page(viewport={"width": width, "height": 640}, offline=True)
    faults, requests = [], []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto((site / "index.html").as_uri())
    page.get_by_role("searchbox").fill("lee chem")
    expect(page.get_by_role("status")).to_have_text("1 person")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Ann Lee")
    expect(page.locator(".conflict")).to_contain_text(re.compile("3 May 1901.*45%.*3 May 1902", re.DOTALL))
    expect(page.locator(".biography mark").first).to_have_text("3 May 1901")
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.get_by_role("link", name=re.compile(r"Source \d for 3 May 1902")).press("Enter")
    source = page.locator(":target")
    expect(source).to_be_in_viewport()
    expect(source).to_be_focused()
    expect(source).to_contain_text("was born on 3 May 1902")
    expect(source.get_by_role("link")).to_have_attribute("href", "https://news.example/lee")

    page.get_by_role("searchbox").fill("zoe muller")
    page.keyboard.press("Enter")
    page.locator("#results a").click()
    page.locator("a.card", has_text="Carl Roe").click()
    expect(page.locator(".lede")).to_have_text("born 1899")
    expect(page.locator("a.card", has_text="Zoë Müller")).to_contain_text("Child")
    page.get_by_role("link", name="See the others").click()
    expect(page.locator("a.card")).to_have_count(2)

    page.goto((site / "index.html").as_uri() + "?q=bold")
    page.locator("#results a", has_text="<b>Bo Bold</b>").click()
    expect(page).to_have_title("</title><b>Bo Bold</b>")
    expect(page.locator(".biography")).to_contain_text("<script>document.title='ran'</script>")
    assert not faults
    assert all(url.startswith(site.as_uri()) for url in requests)
