"""The records that every stage shares: a table, its roles, the settings, notices and limits."""
