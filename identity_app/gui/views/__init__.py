"""Widgets that several pages share, and that know of people, answers or the workspace."""
