"""Which models to compare: the field's ladder, or those that the user names."""

from collections.abc import Sequence

from identity_app.errors import UserError
from identity_app.evaluation.conditions import among
from identity_app.evaluation.models import OWN, Model, Pairing, Whole
from identity_app.gallery import Kind
from identity_app.models.installed import usable
from identity_app.models.registry import type_named, types_of
from identity_app.training.back_ends import BACK_ENDS
from identity_app.training.dataset import Dataset

USUAL_BACK_ENDS = ("cosine", "fisher", "gaussian")
# In the order in which the field climbed it.
LADDER: dict[Kind, tuple[Pairing, ...]] = {
    "face": (Pairing("pixels", "pca"), Pairing("pixels", "fisher"), Pairing("pixels", "prince-elder")),
    "voice": (
        Pairing("supervector", "fisher"),
        Pairing("ivector", "cosine"),
        Pairing("ivector", "gaussian", normalise=False),
        Pairing("ivector", "gaussian"),
        Pairing("ivector", "heavy-tailed"),
    ),
}


def usual_front_ends(kind: Kind) -> list[str]:
    return [name for name, each in types_of(kind).items() if not each.files]


def recognisers_of(kind: Kind) -> list[str]:
    return [name for name, each in usable().items() if each.kind == kind]


def ladder(kind: Kind) -> list[Model]:
    """The field's steps, and then the installed recognisers."""
    return [*LADDER[kind], *map(Whole.installed, recognisers_of(kind))]


def choose(
    data: Dataset,
    front_ends: Sequence[str] = (),
    back_ends: Sequence[str] = (),
    normalise: Sequence[bool] = (True,),
    installed: Sequence[str] = (),
    adapted: Sequence[str] = (),
) -> list[Model]:
    """Name the models to compare. Any list may say "all". With no list at all, the field's ladder is chosen.

    Parameters
    ----------
    data : Dataset
    front_ends, back_ends : sequence of str
        Each front-end is paired with each back-end. A speaker network's .onnx file is a front-end too.
    normalise : sequence of bool
        With length normalisation, without, or both.
    installed, adapted : sequence of str
        Recognisers as they are, and adapted to each fold's training people.

    Returns
    -------
    list
        The models, for `compare`.
    """
    kind, own = data.kind, data.vectors is not None
    if own and (front_ends or installed or adapted):
        raise UserError("Vectors made elsewhere have passed their front-end already. Choose only back-ends.")
    if not (front_ends or back_ends or installed or adapted):
        if not own and tuple(normalise) == (True,):
            return ladder(kind)
        back_ends, installed = (["all"], []) if own else (USUAL_BACK_ENDS, ["all"])
    if front_ends or back_ends:
        front_ends = [
            name
            for each in front_ends
            for name in (types_of(kind) if each == "all" else [type_named(kind, each).name])
        ]
        front_ends = [OWN] if own else front_ends or usual_front_ends(kind)
        back_ends = among(back_ends or USUAL_BACK_ENDS, list(BACK_ENDS), "back-end")
    pairings = [
        # A cosine does not see length.
        Pairing(front_end, back_end, each or back_end in ("cosine", "pca"))
        for front_end in front_ends
        for back_end in back_ends
        for each in normalise
    ]
    models: list[Model] = [
        *dict.fromkeys(pairings),
        *(
            Whole.installed(name, adapted=trains)
            for names, trains in ((installed, False), (adapted, True))
            if names
            for name in among(names, recognisers_of(kind), f"{kind} recogniser ready that is")
        ),
    ]
    if len({model.name for model in models}) < len(models):
        raise UserError("Two front-ends have one name. Rename the file of one of them.")
    return models


def options_for(data: Dataset, models: Sequence[Model]) -> dict[str, object]:
    """The inverse of `choose`, as the command's options. They may name more pairings than were given."""
    if data.vectors is None and [each.name for each in models] == [each.name for each in ladder(data.kind)]:
        return {}
    pairings = [each for each in models if isinstance(each, Pairing)]
    whole = [each for each in models if isinstance(each, Whole) and each.installed_as]
    norms = {each.normalise for each in pairings if each.back_end not in ("cosine", "pca")}
    return {
        "front-end": list(dict.fromkeys(each.front_end for each in pairings if each.front_end != OWN)),
        "back-end": ",".join(dict.fromkeys(each.back_end for each in pairings)) or None,
        "length-norm": None if False not in norms else "both" if True in norms else "off",
        "installed": [each.installed_as for each in whole if not each.trains],
        "adapted": [each.installed_as for each in whole if each.trains],
    }
