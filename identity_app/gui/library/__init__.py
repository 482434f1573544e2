"""Browsing and reviewing the library."""
