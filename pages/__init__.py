"""One module a page. Each reads like its outline and holds no SQL or statistics."""
