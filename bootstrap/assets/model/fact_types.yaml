birth_date:
  values: [date]
  group: birth
  keywords: [born, birth, b., birthday]
  infobox: [birth_date, date_of_birth, born]
  single: true
  converse: null
birth_place:
  values: [place, organization, name, person]
  group: birth
  keywords: [born, birth, native, birthplace, hometown]
  infobox: [birth_place, place_of_birth, born]
  single: true
  converse: null
death_date:
  values: [date]
  group: death
  keywords: [die, dead, death, d., killed, assassinated, murdered, executed, suicide,
    passed]
  infobox: [death_date, date_of_death, died]
  single: true
  converse: null
death_place:
  values: [place, organization, name, person]
  group: death
  keywords: [die, dead, death, killed, assassinated, murdered, executed, suicide,
    passed]
  infobox: [death_place, place_of_death, died]
  single: true
  converse: null
occupation:
  values: [noun]
  group: profession
  keywords: [work, career, become, became, serve, appointed, elected, profession]
  infobox: [occupation, occupations, profession]
  single: false
  converse: null
employer:
  values: [organization, name, place]
  group: profession
  keywords: [work, join, member, employ, hire, appointed, serve, professor, scientist,
    taught, teach, lecturer, director, president, chairman, ceo, manager, editor,
    fellow, signed, played, staff]
  infobox: [employer, employers, institution, institutions, workplaces, work_institution,
    work_institutions, organization, party, political_party, current_member_of, past_member_of]
  single: false
  converse: null
known_as:
  values: [person, name, organization]
  group: known as
  keywords: [known, nickname, alias, pseudonym, née, aka, name, called]
  infobox: [other_names, alias, nickname, birth_name, pseudonym, pen_name, also_known_as,
    full_name, born]
  single: false
  converse: null
spouse:
  values: [person]
  group: related people
  keywords: [wife, husband, marry, marriage, spouse, wed, widow, widower, divorce,
    consort, remarry]
  infobox: [spouse, consort, wife, husband, relatives, relations]
  single: false
  converse: spouse
parent:
  values: [person]
  group: related people
  keywords: [father, mother, parent, dad, mom]
  infobox: [parents, father, mother, relatives, relations]
  single: false
  converse: child
child:
  values: [person]
  group: related people
  keywords: [son, daughter, child, children]
  infobox: [children, issue, relatives, relations]
  single: false
  converse: parent
sibling:
  values: [person]
  group: related people
  keywords: [brother, sister, sibling, twin, half-brother, half-sister]
  infobox: [siblings, relatives, relations]
  single: false
  converse: sibling
work:
  values: [name, organization]
  group: work
  keywords: [compose, paint, found, wrote, write, written, publish, author, direct,
    release, novel, book, album, film, song, poem, invent]
  infobox: [notable_works, notable_work, notableworks, works, major_works]
  single: false
  converse: null
education:
  values: [organization, place, name]
  group: education
  keywords: [graduate, degree, study, attend, educated, enrolled, student, doctorate,
    phd, bachelor, master, alumnus, alumna, diploma, matriculated, mba]
  infobox: [alma_mater, education]
  single: false
  converse: null
nationality:
  values: [nationality, place]
  group: beyond the paper
  keywords: [citizen, citizenship, nationality, naturalized]
  infobox: [nationality, citizenship]
  single: false
  converse: null
