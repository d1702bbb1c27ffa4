format_version: 1
scorer: false
tables: []
