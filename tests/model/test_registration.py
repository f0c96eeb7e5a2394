import subprocess
import sys

SCRIPT = """
import gc, sys
gc.disable()  # Collecting while torch is imported takes a second or two.
import hf_medintake.model.text_medintake
assert "transformers" not in sys.modules
import transformers
assert "torch" not in sys.modules

tokenizer = transformers.AutoTokenizer.from_pretrained(sys.argv[2])
assert type(tokenizer).__module__.startswith("hf_medintake")

from transformers.pipelines import PIPELINE_REGISTRY, TextClassificationPipeline
entry = PIPELINE_REGISTRY.supported_tasks["text-classification"]
assert entry["impl"].startswith("transformers.")
assert "hf_medintake.model.modeling_medintake" not in sys.modules

class Theirs(TextClassificationPipeline): pass
entry["impl"] = Theirs
for folder in sys.argv[1], sys.argv[3]:
    print(type(transformers.pipeline("text-classification", model=folder)).__name__)
"""


def test_importing_registers_our_classes_and_leaves_the_rest(
    checkpoint, tokenizer, encoder, tmp_path
):
    """The other order of imports, transformers first, is that of `conftest.py`."""
    tokenizer.save_pretrained(tmp_path)
    command = [sys.executable, "-c", SCRIPT, checkpoint, tmp_path, encoder]
    printed = subprocess.check_output(command, input="", text=True)
    assert printed.split() == ["MedIntakePipeline", "Theirs"]
