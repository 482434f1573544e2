"""What a gallery holds, and a way to hold the window's work still."""

from threading import Event

from PIL import Image

from identity_app.recognition.demo import PROBES


def counts(gallery):
    return {person.name: (person.faces, person.voices) for person in gallery.people()}


def doubtful_photo(folder, is_coral):
    """Coral's face, with as much of a stranger's blended in as `is_coral(path)` only just allows."""
    coral, stranger = (Image.open(PROBES / name).convert("RGB") for name in ("coral.jpg", "stranger.jpg"))
    low, high, path = 0.0, 1.0, folder / "doubtful.png"

    def blend(share):
        Image.blend(coral, stranger.resize(coral.size), share).save(path, compress_level=0)
        return path

    for _ in range(7):
        middle = (low + high) / 2
        low, high = (middle, high) if is_coral(blend(middle)) else (low, middle)
    return blend(low)


class Gate:
    """Holds up the calls of a method that `when` picks, until it is opened."""

    def __init__(self, monkeypatch, owner, method, when=lambda *_: True):
        self.reached, self._opened, real = Event(), Event(), getattr(owner, method)

        def held(*arguments, **options):
            if when(*arguments):
                self.reached.set()
                self._opened.wait(60)
            return real(*arguments, **options)

        monkeypatch.setattr(owner, method, held)

    def open(self):
        self._opened.set()
