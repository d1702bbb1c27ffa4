learning:
  l1: 1.5
  l2: 3.0
  iterations: 100
supervision:
  most_blocks: 16000
