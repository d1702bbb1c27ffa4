"""FBK biographical sections: download and verify only. See README.md."""

from upstream import Source

SOURCES = [
    Source("dkmfbk/biographies", "af6cbb7d3422e8653812af5b961a34e10a0c356b", ("material/*-gold-*.csv",)),
]
