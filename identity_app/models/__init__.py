"""Recognisers: their parts, their files and downloads, and the registry of front-ends."""
