format_version: 1
scorer: true
tables: []
