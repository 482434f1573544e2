import ast
from collections import Counter
from pathlib import Path

import identity_app


def test_no_two_classes_share_a_name():
    files = Path(identity_app.__file__).parent.rglob("*.py")
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
