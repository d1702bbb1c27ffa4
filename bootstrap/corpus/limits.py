"""The sizes past which input is refused. All are far above real use; docs/inputs.md lists them."""

BLOCK_CHARACTERS = 2_000_000  # a long book in one block
LINE_BYTES = 64 << 20  # a file with no line ends would otherwise be read whole
PAGE_BYTES = 32 << 20  # a page is parsed whole, into a tree many times its size
TABLE_BYTES = 1 << 30  # .xlsx, and Parquet or zip inside an archive, are read from memory
SHEET_CELLS = 50_000_000  # a sheet is held as a full grid, even if only its far corner is filled

# Text compresses 3 to 10 times, and pages that share a template up to about 100 times.
EXPANSION_RATIO = 500
EXPANSION_BYTES = 128 << 20  # any file may expand this far
NESTING = 6  # layers of archives and compression; an archive can be made to contain itself

# Parsing takes time in proportion to a page's length times the markup that is open at once.
OPEN_HTML_TAGS = 2000
OPEN_WIKI_BRACKETS = 100

NAMED_SKIPS = 1000
