"""The closed classes of words that the rules know, in lower case. Open classes are left to the tagger."""

from __future__ import annotations


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Written here without the full stop, which the tokenizer keeps with the word when it is capitalised.
ABBREVIATIONS = words(
    """mr mrs ms messrs dr prof rev hon st ste mt ft jr sr esq gen col lt maj capt cpt sgt cpl pvt adm cmdr
    brig gov sen rep pres fr msgr mme mlle wm chas thos geo inc corp co ltd bros dept univ assn ave blvd rd
    vol op jan feb mar apr jun jul aug sep sept oct nov dec ala ariz ark calif colo conn del fla ga ill ind
    kan kans ky la md mass mich minn miss mo mont neb nebr nev okla ore oreg pa tenn tex va vt wash wis wisc
    wyo dak mex ph"""
)
LOWER_CASE_ABBREVIATIONS = words("b c d m p r v ca fl vs etc cf pp vol approx est lit ed eds jr sr")
# After these, the stop in "Elizabeth I. He ..." ends a sentence and is no part of an initial.
SENTENCE_OPENERS = words(
    """the he she it they his her its their in on at after before during this these that there however when
    while as a an but by for from with since although upon following i we"""
)

MALE_HONORIFICS = words("mr sir lord fr herr monsieur")
FEMALE_HONORIFICS = words("mrs ms miss dame lady madame madam mme mlle frau fraulein fräulein")
HONORIFICS = MALE_HONORIFICS | FEMALE_HONORIFICS | words("dr prof rev reverend hon honourable honorable msgr")
# Titles that come before a name and are never a given name.
MALE_TITLES = words("king prince emperor pope tsar sultan count baron archduke brother father")
FEMALE_TITLES = words("queen princess empress countess baroness duchess archduchess sister mother")
TITLES = (
    MALE_TITLES
    | FEMALE_TITLES
    | words(
        """president senator governor mayor professor doctor general colonel lieutenant captain sergeant major
        admiral commander marshal corporal brigadier judge justice bishop archbishop cardinal rabbi pastor
        minister chancellor secretary congressman congresswoman representative ambassador chairman coach
        maestro elector margrave marquis viscount metropolitan gen col lt maj capt sgt adm gov sen rep pres"""
    )
)
PARTICLES = words(
    """van von der den de del della dei degli di da das dos do du la le ter ten zu af av bin ibn bint ben al
    el ap y"""
)
GENERATIONS = words("jr sr jnr snr")
REGNAL_NUMBERS = words("i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xxii xxiii")
POSTNOMINALS = words(
    """phd md esq obe mbe cbe kbe dbe gbe kcb gcb kcmg gcmg cmg frs frse frsl frsa fba qc kc mp pc kg om ch cb
    dso dfc vc cpa mba dds jd rn sj"""
)
_NICKNAMES = words(
    """william/bill/billy/will/willie robert/bob/bobby/rob richard/dick/rick/ricky james/jim/jimmy/jamie
    john/jack/johnny joseph/joe/joey thomas/tom/tommy edward/ed/eddie/ted/teddy/ned charles/chuck/charlie
    michael/mike/mick/mickey anthony/tony henry/harry/hank david/dave stephen/steve andrew/andy/drew
    lawrence/larry gerald/jerry nicholas/nick francis/frank eugene/gene margaret/maggie/peggy/meg
    elizabeth/liz/beth/betty/betsy katherine/kate/kathy/katie susan/susie rebecca/becky jennifer/jenny
    daniel/danny ronald/ronnie kenneth/kenny jacob/jake johannes/hans"""
)
SHORT_FORMS = {short: group.split("/")[0] for group in _NICKNAMES for short in group.split("/")}

MALE_KIN = words(
    "father son brother husband uncle nephew grandfather grandson stepfather stepson dad widower"
)
FEMALE_KIN = words(
    "mother daughter sister wife aunt niece grandmother granddaughter stepmother stepdaughter mom widow"
)
KIN = (
    MALE_KIN
    | FEMALE_KIN
    | words("sons daughters brothers sisters parents child children cousin sibling siblings married spouse")
)

INSTITUTIONS = words(
    """university college institute institution school academy centre center department faculty ministry
    society association council committee commission board bureau office museum bank church court house
    league union federation party foundation conservatory conservatoire hospital laboratory library order
    gallery seminary organization organisation agency company corporation orchestra polytechnic gymnasium
    universidad université universität école"""
)
COMPANY_SUFFIXES = words("inc ltd llc llp plc corp co gmbh")
# The teachers put these in one class with nationalities.
CREEDS = words(
    """democrat democratic republican conservative liberal labour socialist communist marxist nazi fascist
    whig tory federalist progressive libertarian nationalist unionist confederate christian catholic
    protestant muslim islamic hindu buddhist sikh lutheran anglican methodist baptist presbyterian episcopal
    orthodox quaker mormon jesuit calvinist puritan unitarian franciscan benedictine sunni shia"""
)
# Adjectives that are part of a job's name, beside those that their endings give away.
RANK_ADJECTIVES = words("prime chief vice senior junior civil associate assistant deputy public foreign head")

MALE_PRONOUNS = words("he him his himself")
FEMALE_PRONOUNS = words("she her hers herself")
PRONOUNS = MALE_PRONOUNS | FEMALE_PRONOUNS
WORKS = words(
    """film movie novel novella book album song single play poem opera musical comedy drama thriller series
    sitcom show documentary memoir autobiography essay treatise story painting ballet magazine journal"""
)
