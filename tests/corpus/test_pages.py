"""Blocks cut from text, Markdown, HTML, wikitext, dumps and crawls."""

import gzip
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bootstrap.corpus import Skipped, lines
from bootstrap.corpus.html import html_page
from bootstrap.corpus.markup import MARKS
from bootstrap.corpus.plain import markdown_page
from bootstrap.corpus.wikitext import wikitext_page
from mln import InputError

LEAD = "Ann Lee (3 May 1901 – June 4, 1980) was a chemist from Ely."
WIKITEXT = """{{Short description|Chemist}}
{{Infobox person
| birth_place = [[Ely]]
}}
:''For the singer, see [[Ann Lee (singer)]].''
'''Ann Lee''' ({{IPAc-en|l|i}}; {{birth date|1901|5|3|df=y}}{{snd}}{{death date and age|1980|6|4|1901|5|3}})
was a [[chemist]] from [[Ely,_Cambridgeshire|Ely]].<ref name=a>{{cite web|title=Lee}}</ref><ref name=a/>
<!-- x -->
[[File:Lee.jpg|thumb|Lee in [[1930]]]]
== Life ==
{| class=wikitable
| a cell
|}
She made&nbsp;[[dye]]s.{{citation needed}}
== References ==
* Smith, ''Lives''
[[Category:Chemists]]
"""
WIKI_BODY = """<div class="hatnote">For the singer, see here.</div>
<table class="infobox"><tr><th>Born</th><td>Ely</td></tr></table>
<b>Ann Lee</b> (<span class="IPA">/li/</span>; 3 May 1901 – June 4, 1980) was a
<a href="/wiki/Chemist">chemist</a> from
<a href="/wiki/Ely,_Cambridgeshire">Ely</a>.<sup class="reference"><a href="#n1">[1]</a></sup>
<div class="thumb">Lee in 1930</div><h2>Life<span class="mw-editsection">[edit]</span></h2>
<p>She made&nbsp;<a href="/wiki/Dye">dyes</a>.</p><h2>References</h2><ul><li>Smith, Lives</li></ul>"""
SAVED_PAGE = f"""<!DOCTYPE html><title>Ann Lee - Wikipedia</title><body><div>Main page</div>
<div id="mw-content-text">{WIKI_BODY}</div><div id="footer">Privacy policy</div>"""
BLOG = """<!doctype html><html><head><title>Ann Lee | Lives</title><script>var a = "script";</script>
<link rel="canonical" href="https://lives.example/ann"></head><body>
<header class="site-header"><ul class="menu"><li><a href="/a">About</a><li><a href="/b">Contact</a></ul>
</header>
<div><a href="/">Home</a> | <a href="/people">People</a></div>
<div><main><h1>Ann Lee</h1><p>Lee was born in <a href="/ely">Ely</a>.<sup><a href="#n">1</a></sup></p>
<ul><li>1930: married <a href="javascript:alert(1)">Bo Chan</a> at the town hall.</li></ul>
<div>She wrote &lt;b&gt;.<br><br>She died.</div><section id="comments"><p>Great post!</p></section></main>
<aside class="sidebar"><p>More to read.</p></aside></div><footer>Copyright</footer></body></html>"""


def dump(*pages):
    body = "".join(
        f"<page><title>{title}</title><ns>{space}</ns><revision><text>old</text></revision>"
        f"<revision><text>{escape(text)}</text></revision></page>"
        for title, space, text in pages
    )
    return f"<mediawiki><siteinfo><base>https://w.example/wiki/Main</base></siteinfo>{body}</mediawiki>"


def response(address, body, headers="Content-Type: text/html", status="200 OK"):
    payload = f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body
    head = (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {address}\r\n"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(payload)}\r\n\r\n"
    )
    return head.encode() + payload + b"\r\n\r\n"


def links_of(blocks):
    return [
        (text[link["start"] : link["end"]], link["target"])
        for text, links in blocks.select("text", "links").rows()
        for link in links or ()
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Ann_Lee.wiki", WIKITEXT),
        ("Ann_Lee.wiki", WIKITEXT.replace("\n", "\r\n").encode("utf-16")),
        ("Ann%20Lee.html", WIKI_BODY),
        ("saved.html", SAVED_PAGE.encode("cp1252")),
        (
            "dump.xml",
            dump(("Ann Lee", 0, WIKITEXT), ("Talk:A", 1, "Talk."), ("A", 0, "#REDIRECT [[Ann Lee]]")),
        ),
    ],
    ids=["wikitext", "windows", "body", "saved", "dump"],
)
def test_an_article_gives_the_same_blocks_in_every_form(save, read, name, content):
    blocks = read(save(name, content))
    assert blocks["text"].to_list() == [LEAD, "She made dyes."]
    assert links_of(blocks) == [("chemist", "Chemist"), ("Ely", "Ely, Cambridgeshire"), ("dyes", "Dye")]
    assert blocks.select("title", "person").unique().rows() == [("Ann Lee", None)]


def test_a_web_page_gives_its_main_content_only(save, read):
    blocks = read(save("page.html", BLOG))
    texts = ["Lee was born in Ely.", "1930: married Bo Chan at the town hall.", "She wrote <b>.", "She died."]
    assert blocks["text"].to_list() == texts
    assert links_of(blocks) == [("Ely", "https://lives.example/ely")]
    assert blocks.select("source", "title").row(0) == ("https://lives.example/ann", "Ann Lee")


def test_a_page_laid_out_as_a_table_loses_its_menu(save, read):
    page = "<body><table><tr><td><a href=a>Home</a><br><a href=b>Papers</a><td>I was born in Ely.</table>"
    assert read(save("a.html", page))["text"].to_list() == ["I was born in Ely."]


def test_a_page_is_decoded_as_it_declares(save, read):
    page = '<meta charset="windows-1251"><p>Анна was born in Ely.</p>'.encode("cp1251")
    assert read(save("a.html", page))["text"].to_list() == ["Анна was born in Ely."]


def test_markdown(save, read):
    page = "---\ndate: 2020\n---\n# Ann Lee\n\n**Lee** was born\nin [Ely](https://e.example).[^1]"
    page += " ![photo](a.png)\n\n"
    blocks = read(save("a.md", page + "```\ncode\n```\n\n| a |\n|---|\n| b |\n\n- She made `dyes`.\n"))
    assert blocks.select("text", "title").rows() == [
        ("Lee was born in Ely.", "Ann Lee"),
        ("She made dyes.", "Ann Lee"),
    ]
    assert links_of(blocks) == [("Ely", "https://e.example")]


@pytest.mark.parametrize("run_bytes", [16, 1 << 20])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_is_cut_at_blank_lines_and_at_unwrapped_lines(save, read, monkeypatch, run_bytes, line_end):
    monkeypatch.setattr(lines, "RUN_BYTES", run_bytes)
    long = "She made dyes" + " and dyes" * 20 + "."
    blocks = read(
        save("a.txt", f"Ann Lee was\nborn in Ely.\n\n\n{long}\nShe died.\n".replace("\n", line_end))
    )
    assert blocks["text"].to_list() == ["Ann Lee was born in Ely.", long, "She died."]
    assert blocks["id"].to_list() == ["a.txt:1", "a.txt:2", "a.txt:3"]


def test_a_crawl_gives_its_pages_and_names_the_broken_one(save, read):
    packed = "Content-Type: text/html; charset=koi8-r\r\nContent-Encoding: gzip"
    records = [
        response("https://a.example/1", gzip.compress("<p>Анна was born.</p>".encode("koi8-r")), packed),
        response("https://a.example/2", b"\x89PNG", "Content-Type: image/png"),
        response("https://a.example/3", b"<p>Not found.</p>", status="404 Not Found"),
        response("https://a.example/4", b"not gzip at all", packed),
        response("https://a.example/5", b"She died.", "Content-Type: text/plain"),
    ]
    skipped = Skipped()
    blocks = read(save("a.warc.gz", b"".join(map(gzip.compress, records))), skipped=skipped)
    expected = [("https://a.example/1", "Анна was born."), ("https://a.example/5", "She died.")]
    assert blocks.select("source", "text").rows() == expected
    assert skipped.count == 1 and "https://a.example/4" in str(skipped)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", dump(("A", 0, "Text."))[:-20], r"a.xml:1:\d+: broken XML"),
        ("a.xml", "<rss></rss>", "not a MediaWiki dump"),
        ("a.xml", '<!DOCTYPE m [<!ENTITY a "aa">]><mediawiki>&a;</mediawiki>', "declares entities"),
        ("a.warc", response("https://a.example", b"<p>Ann was born.</p>")[:-12], "cut short"),
        ("a.warc", "no crawl", "not a whole WARC"),
        ("a.html", "<script>draw()</script>", "has no main text"),
        ("a.pdf", "%PDF-1.4", "format that is not read"),
        ("a.txt", b"\x01\x00\x00\xff" * 9, "NUL character"),
    ],
)
def test_a_lone_unreadable_file_is_an_error(save, read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(save(name, content))


PIECES = (
    "{{ }} [[ ]] | = == '' <ref> </ref> <p> </p> <a~href=/wiki/x> </a> <td> <table> <br> <li> <h2> \n \n\n"
)
PIECES += " * ( ) ; Ann ~ é \ufdd0 &#xfdd0; &#xfdd4; &#xd800; [http://a~b] [a](b) # {{Infobox~a|born= {{dts|"


@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=40))
def test_broken_markup_gives_clean_text_with_links_inside_it(pieces):
    text = "".join(pieces).replace("~", " ")
    for page in (
        wikitext_page(text, "a", "a"),
        markdown_page(text, "a", "a"),
        html_page(text.encode(), "a", "a"),
    ):
        for paragraph in page.paragraphs:
            assert not MARKS.search(paragraph.text)
            assert all(0 <= link.start < link.end <= len(paragraph.text) for link in paragraph.links)
