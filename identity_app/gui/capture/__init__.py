"""Choosing a camera or a microphone, and showing what it gives."""
