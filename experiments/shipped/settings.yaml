learning:
  l1: 0.5
  l2: 4.0
  iterations: 60
supervision:
  most_blocks: 16000
