# Every variant uses the engine's default penalty and inference, unless it says otherwise.
uwcse:
  folds: [ai, graphics, language, systems, theory]
  evidence: "{fold}-evidence.db"
  query: [advisedBy]
  scored: advisedBy
  variants:
    uw.mln with additions: {formulas: uw.mln, additions: uwcse-additions.mln}
    uw.mln alone: {formulas: uw.mln}
    uw-full.mln: {formulas: uw-full.mln}

cora:
  folds: [fold1, fold2, fold3, fold4, fold5]
  evidence: "{fold}.db"  # With candidates, the listed pairs are open whatever their signs.
  query: [SameBib, SameAuthor, SameTitle, SameVenue]
  scored: SameBib
  candidates: true
  variants:
    er-small.mln: {formulas: er-small.mln}
    er.mln: {formulas: er.mln}
    er-perword.mln: {formulas: er-perword.mln}
