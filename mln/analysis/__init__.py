"""Tools for people who edit formula files: checking, explaining and scoring."""
