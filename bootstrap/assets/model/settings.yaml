seed: 0
patterns:
  minimum_count: 2
  keyword_minimum_count: 3
  prune_below: 0.003
learning:
  objective: likelihood
  l1: 0.5
  l2: 4.0
  refit: false
  iterations: 60
supervision:
  negative_share: 0.5
  keyword_facts: true
  blocks_per_seed: 12
  most_blocks: 16000
  unknown_bio: latent
loop:
  rounds: 4
  confidence: 0.85
  agreed_confidence: 0.6
  facts_per_type: 60
  doubt: 0.4
  tolerance: 0.1
