"""Which mentions of a name are of one person: agglomerative clustering on facts and context.

Two clusters a and b, with x the sum of their mentions' unit context vectors, score

    cos(x_a, x_b) / (|a| |b|)^size_discount + what their topics, dates, genders and pages add or take away.

The best pair merges until none reaches the threshold. Then each cluster joins the best fuller one unless
something speaks against that, for one name is usually one person. Clusters are compared within windows
of a fixed size, in rounds that must shrink geometrically, so time is linear in the mentions of a name.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

from bootstrap.joint.columns import Indexes, running_total
from bootstrap.profiles.contexts import BUCKETS, TOPICS, flattened, word_table

Table = NDArray[np.float64]

WINDOW = 160
SAMPLE = 48  # mentions of a cluster that stand for its context
RIVALS = 32  # the fullest clusters of a name, which the others may join
CERTAIN = 0.8  # a less likely fact keeps people apart only if its block is this surely biographical
TYPICAL_WORDS = 25  # the features of a paragraph, which make one unit of mass
NEGLIGIBLE = 0.01  # mass
NEVER = -1e3

# Namesakes can be told apart by these: to state one of them, with no word in common, is to differ.
TELLING = ("occupation", "birth_place", "death_place", "nationality")

# The columns of a cluster's traits: sums, then dates and labels of its best-attested mentions.
SIZE, MASS, MALENESS, DATED, YEARS, TOLD = range(6)
TOPIC = TOLD + len(TELLING)
BIRTH, BIRTH_ODDS, DEATH, DEATH_ODDS = range(TOPIC + TOPICS, TOPIC + TOPICS + 4)
SPELLING, PAGE, SUBJECT, TOWN, MIDDLE, SUFFIX, QUALIFIER = range(DEATH_ODDS + 1, DEATH_ODDS + 8)


class Weights(NamedTuple):
    """Those of context were chosen on training people, by experiments/profiles/namesakes.py."""

    threshold: float = 0.016
    size_discount: float = 0.15
    topic: float = 0.2  # gained for each unit of mean topic similarity above `unrelated`
    unrelated: float = 0.2
    era: float = 0.02  # lost for each century between the years named, beyond the first 30 years
    gender: float = 0.05
    spelling: float = 0.03
    page: float = 0.15
    same_date: float = 0.1
    other_life: float = 0.5  # lost for another birthplace or for years outside a lifetime
    contrast: float = 0.02  # lost for each telling type that both state; shared values win it back as context
    silence: float = 0.01  # lost for each unit of the lesser log mass: the more is said, the more is shared
    tolerance: float = -0.015  # the least score at which a cluster joins a fuller one


def separate(mentions: pl.DataFrame, weights: Weights = Weights()) -> Indexes:  # noqa: B008
    """For each mention, the row of one mention that stands for its person."""
    traits = _traits(mentions)
    # The subject of a page, or of all links to one article, is one person from the start.
    linked = pl.col("title").is_in(pl.col("link").drop_nulls().unique().implode())
    page = pl.when(linked).then(pl.col("title").hash()).otherwise("document")
    link = pl.when(pl.col("link").is_not_null()).then(pl.col("link").hash()).otherwise(pl.col("order").hash())
    rows = mentions.select(
        "group",
        pl.int_range(pl.len()).alias("row"),
        page=pl.when("subject").then(page).otherwise(link) ^ pl.col("group"),
        birth=traits[:, BIRTH],
        mass=traits[:, MASS],
    )
    leader = rows.select(pl.col("row").first().over("page"))["row"].to_numpy(writable=True)
    # This order brings likely pairs into one window, should a name need several.
    roots = rows.filter(pl.col("row") == leader).sort("group", "birth", "row")
    groups = running_total(roots["group"].rle().struct.field("len").to_numpy()).astype(np.int64)
    offsets, features = flattened(mentions["context"])
    _add_topics(traits, offsets, features, *word_table()[1:])
    candidates = roots["row"].to_numpy(writable=True)
    _cluster(leader, candidates, groups, traits, offsets, features, np.array(weights))
    while not np.array_equal(leader, leader[leader]):
        leader = leader[leader]
    return leader


def _traits(mentions: pl.DataFrame) -> Table:
    facts = (
        mentions.select("facts", "bio").with_row_index("row").drop_nulls().explode("facts").unnest("facts")
    )
    traits = np.zeros((len(mentions), QUALIFIER + 1))
    sure = facts.filter(pl.max_horizontal("probability", "bio") >= CERTAIN)
    for kind, column in (("birth_date", BIRTH), ("death_date", DEATH)):
        dates = sure.filter(type=kind).select("row", "normalized", "probability").drop_nulls()
        dates = dates.sort(pl.col("normalized").str.len_chars(), "probability", "normalized")
        parts = dates["normalized"].str.extract_groups(r"^(-?\d+)(?:-(\d+))?(?:-(\d+))?").struct.unnest()
        year, month, day = parts.cast(pl.Int64).fill_null(0).to_numpy().T
        rows = dates["row"].to_numpy()
        traits[rows, column] = (year + 10_000) * 10_000 + month * 100 + day
        traits[rows, column + 1] = dates["probability"].to_numpy() + (day > 0)
    bio, era = mentions["bio"].to_numpy(), mentions["era"].to_numpy()
    for column, kind in enumerate(TELLING, TOLD):
        rows = facts.filter(type=kind)["row"].to_numpy()
        traits[rows, column] = bio[rows] ** 2
    traits[:, SIZE] = 1
    # A passing mention adds next to nothing, however often it is made.
    traits[:, MASS] = bio**2 * mentions["context"].list.len().fill_null(0).to_numpy() / TYPICAL_WORDS
    traits[:, MALENESS] = np.array([0, 1, -1])[mentions["gender"].to_numpy()]
    traits[:, DATED] = np.where(np.isnan(era), 0, bio)
    traits[:, YEARS] = np.nan_to_num(era) * traits[:, DATED]
    towns = sure.filter(type="birth_place").unique("row", keep="first")
    town = pl.repeat(None, len(mentions), dtype=pl.String, eager=True)
    mentions = mentions.with_columns(town=town.scatter(towns["row"], towns["value"].str.extract("^([^,]*)")))
    labels = pl.col("key", "document", "subject", "town", "middle", "suffix", "qualifier")
    codes = mentions.select(pl.when(labels.is_not_null()).then(labels.hash() // 4096 + 1).otherwise(0))
    traits[:, SPELLING:] = codes.to_numpy()
    return traits


@njit(cache=True, nogil=True, fastmath=True)
def _add_topics(
    traits: Table,
    offsets: Indexes,
    features: NDArray[np.uint32],
    topic_row: Indexes,
    topics: NDArray[np.float32],
) -> None:
    """Give each mention the weighted sum of its words' topics, at the length of its mass."""
    for mention in range(len(traits)):
        if traits[mention, MASS] > NEGLIGIBLE:
            total, norm = traits[mention, TOPIC:BIRTH], 1e-9
            for at in range(offsets[mention], offsets[mention + 1]):
                row, weight = topic_row[features[at] >> 8], float(features[at] & 255)
                if row >= 0:
                    for axis in range(TOPICS):
                        total[axis] += weight * topics[row, axis]
            for axis in range(TOPICS):
                norm += total[axis] * total[axis]
            for axis in range(TOPICS):
                total[axis] *= traits[mention, MASS] / norm**0.5


@njit(cache=True, nogil=True)
def _compare_dates(a: float, b: float) -> int:
    """2 for the same day, 1 for the same year, -1 if too unlike to be one date misreported, else 0."""
    if not a or not b:
        return 0
    years, day_a, day_b = abs(a // 10_000 - b // 10_000), a % 10_000, b % 10_000
    if not (day_a % 100 and day_b % 100):
        return 1 if years == 0 else 0 if years <= 2 else -1
    if day_a == day_b:
        return 2 if years == 0 else 0 if years <= 10 else -1
    # The Julian and Gregorian calendars differ by up to 13 days.
    near = day_a // 100 == day_b // 100 or day_a % 100 == day_b % 100 or abs(day_a - day_b) <= 85
    return 0 if years == 0 and near else -1


@njit(cache=True, nogil=True)
def _score(a: Table, b: Table, cosine: float, weights: Table) -> float:
    (
        _,
        size_discount,
        topic,
        unrelated,
        era,
        gender,
        spelling,
        page,
        same_date,
        other_life,
        contrast,
        silence,
        _,
    ) = weights
    for label in range(MIDDLE, QUALIFIER + 1):
        if a[label] and b[label] and a[label] != b[label]:
            return NEVER
    births, deaths = _compare_dates(a[BIRTH], b[BIRTH]), _compare_dates(a[DEATH], b[DEATH])
    if births + deaths < 0:
        return NEVER
    misfits = float(a[TOWN] and b[TOWN] and a[TOWN] != b[TOWN])
    for one, other in ((a, b), (b, a)):
        born, died = one[BIRTH], other[DEATH]
        if born and died and births + deaths == 0 and not 0 < died - born < 1_150_000:
            return NEVER
        if born and other[DATED] >= CERTAIN:
            year, last = other[YEARS] / other[DATED] + 10_000, (one[DEATH] or born + 900_000) // 10_000
            misfits += not born // 10_000 - 5 <= year <= last + 15
    score = cosine / (min(a[SIZE], SAMPLE) * min(b[SIZE], SAMPLE)) ** size_discount
    score += same_date * (births + deaths)
    if births + deaths == 0:
        score -= other_life * misfits
    if a[PAGE] == b[PAGE]:  # a name that was not taken for its page's subject is someone else's
        score += page if a[SUBJECT] == b[SUBJECT] else -page
    score -= spelling * ((a[SPELLING] != b[SPELLING]) + 2 * (a[SUFFIX] != b[SUFFIX]))
    score += gender * min(0, a[MALENESS] * b[MALENESS]) / (a[SIZE] * b[SIZE])
    score -= silence * np.log1p(min(a[MASS], b[MASS]))
    for told in range(TOLD, TOPIC):
        score -= contrast * min(a[told], b[told], 1)
    alike = 0.0
    for axis in range(TOPIC, BIRTH):
        alike += a[axis] * b[axis]
    score += topic * (alike - unrelated * a[MASS] * b[MASS]) / ((a[MASS] + 0.3) * (b[MASS] + 0.3))
    if a[DATED] and b[DATED]:
        apart = abs(a[YEARS] / a[DATED] - b[YEARS] / b[DATED])
        score -= era * min(max(apart - 30, 0) / 100, 2) * min(a[DATED], b[DATED], 1)
    return score


@njit(cache=True, nogil=True)
def _join(kept: int, gone: int, leader: Indexes, ring: Indexes, traits: Table) -> None:
    """``ring`` links each mention to the next one of its cluster."""
    leader[gone] = kept
    ring[kept], ring[gone] = ring[gone], ring[kept]
    a, b = traits[kept], traits[gone]
    for label in range(SPELLING, QUALIFIER + 1):
        if not a[label] or (b[label] and b[MASS] > a[MASS]):
            a[label] = b[label]
    for date in (BIRTH, DEATH):
        if b[date + 1] > a[date + 1]:
            a[date], a[date + 1] = b[date], b[date + 1]
    for total in range(BIRTH):
        a[total] += b[total]


@njit(cache=True, nogil=True)
def _products(
    roots: Indexes, ring: Indexes, offsets: Indexes, features: NDArray[np.uint32], latest: Indexes
) -> Table:
    """The inner products of clusters' context vectors, through an inverted index headed by ``latest``."""
    room = 0
    for root in roots:
        mention = root
        for _ in range(SAMPLE):
            room += offsets[mention + 1] - offsets[mention]
            mention = ring[mention]
            if mention == root:
                break
    earlier, owner, bucket = (
        np.empty(room + 1, np.int64),
        np.empty(room + 1, np.int64),
        np.empty(room + 1, np.int64),
    )
    value, products = np.empty(room + 1), np.zeros((len(roots), len(roots)))
    size = 1
    for a in range(len(roots)):
        mention, opening = roots[a], size
        for _ in range(SAMPLE):
            norm = 0.0
            for at in range(offsets[mention], offsets[mention + 1]):
                norm += float(features[at] & 255) ** 2
            for at in range(offsets[mention], offsets[mention + 1]):
                word = features[at] >> 8
                if latest[word] < opening:
                    earlier[size], owner[size], bucket[size], value[size] = latest[word], a, word, 0
                    latest[word] = size
                    size += 1
                value[latest[word]] += (features[at] & 255) / norm**0.5
            mention = ring[mention]
            if mention == roots[a]:
                break
        for entry in range(opening, size):
            other = entry
            while other:
                products[a, owner[other]] += value[entry] * value[other]
                other = earlier[other]
        for b in range(a):
            products[b, a] = products[a, b]
        products[a, a] += 1e-9
    for entry in range(1, size):
        latest[bucket[entry]] = 0
    return products


@njit(cache=True, nogil=True)
def _agglomerate(
    roots: Indexes, products: Table, leader: Indexes, ring: Indexes, traits: Table, weights: Table
) -> None:
    count = len(roots)
    scores, stale = np.zeros((count, count)), -1
    while True:
        best, kept, gone = weights[0], -1, -1
        for a in range(count):
            if leader[roots[a]] == roots[a]:
                for b in range(a):
                    if leader[roots[b]] == roots[b]:
                        if stale < 0 or stale == a or stale == b:  # noqa: SIM109
                            cosine = products[a, b] / (products[a, a] * products[b, b]) ** 0.5
                            scores[a, b] = _score(traits[roots[a]], traits[roots[b]], cosine, weights)
                        if scores[a, b] > best:
                            best, kept, gone = scores[a, b], b, a
        if kept < 0:
            return
        _join(roots[kept], roots[gone], leader, ring, traits)
        for other in range(count):
            products[kept, other] += products[gone, other]
        for other in range(count):
            products[other, kept] += products[other, gone]
        stale = kept


@njit(cache=True, nogil=True)
def _absorb(
    roots: Indexes, products: Table, leader: Indexes, ring: Indexes, traits: Table, weights: Table
) -> None:
    """``roots`` are in falling order of mass."""
    for a in range(1, len(roots)):
        if leader[roots[a]] == roots[a]:
            best, kept = weights[-1], -1
            for b in range(min(a, RIVALS)):
                if leader[roots[b]] == roots[b]:
                    cosine = products[a, b] / (products[a, a] * products[b, b]) ** 0.5
                    score = _score(traits[roots[a]], traits[roots[b]], cosine, weights)
                    if score > best:
                        best, kept = score, b
            if kept >= 0:
                _join(roots[kept], roots[a], leader, ring, traits)


@njit(cache=True, nogil=True)
def _cluster(
    leader: Indexes,
    roots: Indexes,
    groups: Indexes,
    traits: Table,
    offsets: Indexes,
    features: NDArray[np.uint32],
    weights: Table,
) -> None:
    ring, latest = np.arange(len(leader)), np.zeros(BUCKETS, np.int64)
    for mention in range(len(leader)):
        if leader[mention] != mention:
            _join(leader[mention], mention, leader, ring, traits)
    for group in range(len(groups) - 1):
        left = roots[groups[group] : groups[group + 1]]
        while len(left) > 1:
            before, count = len(left), 0
            for start in range(0, before, WINDOW):
                window = left[start : start + WINDOW]
                products = _products(window, ring, offsets, features, latest)
                _agglomerate(window, products, leader, ring, traits, weights)
            for root in left:
                if leader[root] == root:
                    left[count] = root
                    count += 1
            left = left[:count]
            if before <= WINDOW or count > 0.8 * before:
                break
        if len(left) > 1:
            # Only the first RIVALS need be in order, and selecting them is linear.
            for place in range(min(RIVALS, len(left))):
                for other in range(place + 1, len(left)):
                    if traits[left[other], MASS] > traits[left[place], MASS]:
                        left[place], left[other] = left[other], left[place]
            for start in range(RIVALS, max(len(left), RIVALS + 1), RIVALS):
                window = np.concatenate((left[:RIVALS], left[start : start + RIVALS]))
                products = _products(window, ring, offsets, features, latest)
                _absorb(window, products, leader, ring, traits, weights)
