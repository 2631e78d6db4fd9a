"""Where a cell can be checked: a table, a folder of documents, or the web."""
