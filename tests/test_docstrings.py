"""What the manual shows has a numpydoc docstring that names its parameters and its result."""

import inspect
import re

import pytest

from identity_app import plda
from identity_app.evaluation import Dataset, choose, compare, export
from identity_app.evaluation.results import Result
from identity_app.gallery import Gallery
from identity_app.recognition import Identity
from identity_app.recognition.live.following import file_events
from identity_app.recognition.live.listener import Listener
from identity_app.recognition.live.watcher import Watcher
from identity_app.recognition.vector_model import VectorModel


def with_methods(thing):
    """`thing` and, of a class, the public methods that this package defines."""
    methods = inspect.getmembers(thing, inspect.isfunction) if inspect.isclass(thing) else []
    ours = [each for name, each in methods if name[0] != "_" and each.__module__.startswith("identity_app")]
    return [thing, *ours]


# A class stands for its constructor alone, unless it is given `with_methods`.
DOCUMENTED = [
    *(each for name in plda.__all__ for each in with_methods(getattr(plda, name))),
    Gallery,
    Gallery.find,
    Gallery.person,
    Gallery.remove,
    Identity,
    *(
        getattr(Identity, name)
        for name in (
            "enroll",
            "enroll_folder",
            "insist",
            "identify",
            "together",
            "verify",
            "verify_name",
            "cluster",
        )
    ),
    file_events,
    *with_methods(Watcher),
    *with_methods(Listener),
    *(Dataset.at, choose, compare, export, Result.interval, VectorModel.load, VectorModel.llr),
]


def entries(docstring, title):
    """The unindented lines of a section."""
    parts = re.split(r"^(\w[\w ]*)\n-{3,}$", docstring, flags=re.MULTILINE)
    return re.findall(r"^\S.*", dict(zip(parts[1::2], parts[2::2], strict=True)).get(title, ""), re.MULTILINE)


def faults(thing):
    docstring, signature = inspect.getdoc(thing) or "", inspect.signature(thing)
    typed = [entry.split(" : ")[0] for entry in entries(docstring, "Parameters") if " : " in entry]
    described = {name.strip("* ") for names in typed for name in names.split(",")}
    taken = set(signature.parameters) - {"self", "cls"}
    returns = not inspect.isclass(thing) and signature.return_annotation not in (None, "None")
    return [
        *(["no docstring"] if not docstring else []),
        *(f"no '{name} : type' under Parameters" for name in sorted(taken - described)),
        *(f"{name} is not a parameter" for name in sorted(described - taken)),
        *(["no Returns"] if returns and not entries(docstring, "Returns") else []),
    ]


@pytest.mark.parametrize("thing", dict.fromkeys(DOCUMENTED), ids=lambda thing: thing.__qualname__)
def test_parameters_and_returns_are_documented(thing):
    assert faults(thing) == []


def test_the_check_finds_faults():
    def stale(new, untyped) -> int:
        """Summary.

        Parameters
        ----------
        old : int
        untyped
        """

    assert faults(stale) == [
        "no 'new : type' under Parameters",
        "no 'untyped : type' under Parameters",
        "old is not a parameter",
        "no Returns",
    ]
