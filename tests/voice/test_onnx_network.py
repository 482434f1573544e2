import os
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from identity_app.errors import UserError
from identity_app.voice.kaldi import filterbanks
from identity_app.voice.onnx_network import OnnxVoiceFrontEnd
from identity_app.voice.spectrum import standardise
from tests.voice.synthetic import talk

# Not imported here: the front-end must be the first to load it, with its telemetry off.
pytestmark = pytest.mark.skipif(not find_spec("onnxruntime"), reason="needs the extra onnx")


def network(path, name="feature", shape=("batch", "frames", 80), pooled=True):
    """It gives the highest value of each bin."""
    helper = pytest.importorskip("onnx").helper
    pooling = helper.make_node("ReduceMax", [name], ["out"], axes=[1], keepdims=0)
    node = pooling if pooled else helper.make_node("Relu", [name], ["out"])
    ends = [helper.make_tensor_value_info(name, 1, shape)], [helper.make_tensor_value_info("out", 1, None)]
    graph = helper.make_graph([node], "network", *ends)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 14)])
    path.write_bytes(model.SerializeToString())
    return path


@pytest.mark.parametrize(
    ("name", "bins", "taper", "peak"), [("feature", 80, "povey", 1), ("feats", 40, "hamming", 32768)]
)
def test_a_network_gets_the_filterbanks_of_its_toolkit(tmp_path, name, bins, taper, peak):
    front_end = OnnxVoiceFrontEnd.of(network(tmp_path / "ö.onnx", name, ("batch", "frames", bins)))
    banks = filterbanks(peak * standardise(talk(1, 2)), bins, taper)
    highest = banks.max(axis=0) - banks.mean(axis=0)
    np.testing.assert_allclose(front_end.embed([talk(1, 2)])[0], highest, atol=1e-4)
    assert front_end.embed([]).shape == (0, bins)


@pytest.mark.parametrize("kind", [{"shape": (1, "samples")}, {"shape": (1, 3, 112, 112)}, {"pooled": False}])
def test_a_network_of_another_kind_is_refused(tmp_path, kind):
    with pytest.raises(UserError, match="cannot be used as a speaker network"):
        OnnxVoiceFrontEnd.of(network(tmp_path / "other.onnx", **kind))


def test_a_missing_damaged_or_changed_file_is_refused(tmp_path):
    path = tmp_path / "network.onnx"
    with pytest.raises(UserError, match="Cannot read"):
        OnnxVoiceFrontEnd.of(path)
    sha256 = OnnxVoiceFrontEnd.of(network(path)).sha256
    path.write_bytes(b"no network")
    with pytest.raises(UserError, match="has changed"):
        OnnxVoiceFrontEnd(str(path), sha256).embed([talk(1, 1)])
    with pytest.raises(UserError, match="cannot be used"):
        OnnxVoiceFrontEnd.of(path)


def test_telemetry_is_off_before_the_runtime_loads_and_its_absence_has_a_remedy(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(UserError, match="pip install"):
        OnnxVoiceFrontEnd.of(network(tmp_path / "network.onnx"))
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
