"""The files that `evalpress init` writes."""
