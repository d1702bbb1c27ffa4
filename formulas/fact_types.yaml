# The fact types: Table 1 of the BioSnowball paper, with its seven groups split into single meanings.
# To add a type, add an entry here and give seeds for it.
#
#   group     the paper's type that this one belongs to
#   values    the kinds of phrase that can be a value:
#             person, place, organization, name (any other proper name or title), date, number,
#             nationality, noun
#   keywords  words that signal the type; they match by stem, so "marry" covers "married"
#   infobox   the infobox fields (wikitext) and row labels (HTML) that give seeds
#   single    true if a person has only one value
#   converse  for relatives, the type seen from the other side: "son of X" names a parent, not a child

birth_date:
  group: birth
  values: [date]
  keywords: [born, birth, b., birthday]
  infobox: [birth_date, date_of_birth, born]
  single: true

birth_place:
  group: birth
  values: [place, organization, name, person]
  keywords: [born, birth, native, birthplace, hometown]
  infobox: [birth_place, place_of_birth, born]
  single: true

death_date:
  group: death
  values: [date]
  keywords: [die, dead, death, d., killed, assassinated, murdered, executed, suicide, passed]
  infobox: [death_date, date_of_death, died]
  single: true

death_place:
  group: death
  values: [place, organization, name, person]
  keywords: [die, dead, death, killed, assassinated, murdered, executed, suicide, passed]
  infobox: [death_place, place_of_death, died]
  single: true

occupation:
  group: profession
  values: [noun]
  keywords: [work, career, become, became, serve, appointed, elected, profession]
  infobox: [occupation, occupations, profession]

employer:
  group: profession
  values: [organization, name, place]
  keywords: [work, join, member, employ, hire, appointed, serve, professor, scientist, taught, teach,
             lecturer, director, president, chairman, ceo, manager, editor, fellow, signed, played, staff]
  infobox: [employer, employers, institution, institutions, workplaces, work_institution,
            work_institutions, organization, party, political_party, current_member_of, past_member_of]

known_as:
  group: known as
  values: [person, name, organization]
  keywords: [known, nickname, alias, pseudonym, née, aka, name, called]
  infobox: [other_names, alias, nickname, birth_name, pseudonym, pen_name, also_known_as, full_name, born]

spouse:
  group: related people
  converse: spouse
  values: [person]
  keywords: [wife, husband, marry, marriage, spouse, wed, widow, widower, divorce, consort, remarry]
  infobox: [spouse, consort, wife, husband, relatives, relations]

parent:
  group: related people
  converse: child
  values: [person]
  keywords: [father, mother, parent, dad, mom]
  infobox: [parents, father, mother, relatives, relations]

child:
  group: related people
  converse: parent
  values: [person]
  keywords: [son, daughter, child, children]
  infobox: [children, issue, relatives, relations]

sibling:
  group: related people
  converse: sibling
  values: [person]
  keywords: [brother, sister, sibling, twin, half-brother, half-sister]
  infobox: [siblings, relatives, relations]

work:
  group: work
  values: [name, organization]
  keywords: [compose, paint, found, wrote, write, written, publish, author, direct, release, novel, book,
             album, film, song, poem, invent]
  infobox: [notable_works, notable_work, notableworks, works, major_works]

education:
  group: education
  values: [organization, place, name]
  keywords: [graduate, degree, study, attend, educated, enrolled, student, doctorate, phd, bachelor,
             master, alumnus, alumna, diploma, matriculated, mba]
  infobox: [alma_mater, education]

nationality:
  group: beyond the paper
  values: [nationality, place]
  keywords: [citizen, citizenship, nationality, naturalized]
  infobox: [nationality, citizenship]
