import pytest

from bootstrap.text import PHRASE_KINDS, annotate, tokenize


def phrases(text, person=None):
    found = annotate([text], [person])
    starts, ends = found.tokens.start[found.phrases.first], found.tokens.end[found.phrases.last - 1]
    return {
        text[a:b]: PHRASE_KINDS[kind] for a, b, kind in zip(starts, ends, found.phrases.kind, strict=True)
    }


def test_tokens():
    tokens = tokenize(["Dr. O’Hara’s Ph.D. (b. 1990-01-02, 1891–1971) didn't cost $1,000.50 at A&M, Conn."])
    assert " ".join(tokens.words[word] for word in tokens.word) == (
        "Dr. O'Hara 's Ph.D. ( b. 1990-01-02 , 1891 - 1971 ) did n't cost $ 1,000.50 at A&M , Conn."
    )


def test_sentences():
    text = 'Dr. J. Okafor (ca. 1900) served Elizabeth I. He said "Go." She left the U.S. in 1950.\n\nnotes'
    tokens = annotate([text]).tokens
    starts = tokens.start[tokens.sentence.searchsorted(range(tokens.sentence[-1] + 1))]
    assert [text[start : start + 3] for start in starts] == ["Dr.", "He ", "She", "not"]


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("She studied at the {University of North Texas}.", "organization"),
        ("He joined the {Centre for Geographical Analysis} in 1990.", "organization"),
        ("He taught at {Texas A&M} for years.", "organization"),
        ("She read law at {King's College}, {Harvard University} and elsewhere.", "organization"),
        ("She met {Martin Luther King, Jr.} and {Ludwig van Beethoven} there.", "person"),
        ('{William Henry "Bill" Gates III} is rich.', "person"),
        ("She served {Henry VIII of England} and {Catherine of Aragon}.", "person"),
        ("Senator {Jean-Paul Okafor} spoke with Dr. {Ann O'Hara}.", "person"),
        ("She had three children, {Margaret}, {Victoria} and {Chad}.", "person"),
        ("He was born in {Ulm}, {Germany}.", "place"),
        ('She wrote "{The House of the Seven Winds}" and "{De rerum motu}."', "name"),
        ("He starred in the film {Sydney} and in {Maria Brandt} (1994).", "name"),
        ("Ann Lee ({May 25, 1803} – {25 May 1880}) left in {March 1863} or {1864}.", "date"),
        ("Ann Lee ({1891}–{1971}) wrote of Theon ({c. 384}–{322 BC}).", "date"),
        ("It was signed on {2001-02-03}, {3/2/2001} or the {3rd of Feb. 2001}.", "date"),
        ("He paid ${1500} for {300} sheep.", "number"),
        ("She is a {German}-born {Irish}-{American} chemist.", "nationality"),
        ("He is an American {business magnate}, {investor} and {singer-songwriter}.", "noun"),
        ("She met {Prime Minister} Tom Reed, the {CEO} of Intel.", "noun"),
    ],
)
def test_whole_phrases(sentence, kind):
    wanted = [part.partition("}")[0] for part in sentence.split("{")[1:]]
    found = phrases(sentence.replace("{", "").replace("}", ""))
    assert {value: found.get(value) for value in wanted} == dict.fromkeys(wanted, kind), found


def test_telegraphic_style():
    found = phrases(
        "Ira Bell, a Senator from Ohio; born in Ridgefield, Conn., March 17, 1776; physician; died."
    )
    wanted = {"Ridgefield": "place", "Conn.": "place", "March 17, 1776": "date", "physician": "noun"}
    assert wanted.items() <= found.items()


def test_a_lead_with_another_script():
    found = phrases("Samir Haddad (Arabic: سمير حداد; born 1964) is a Jordanian economist.")
    assert [value for value, kind in found.items() if kind == "nationality"] == ["Jordanian"]
    assert (found["Samir Haddad"], found["1964"]) == ("person", "date")
