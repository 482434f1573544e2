"""The parts that every page is made of. They know nothing of recognition, and their text is plain."""
