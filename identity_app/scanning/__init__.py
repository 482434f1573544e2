"""A file to its appearances: who is where and when, with their embeddings."""
