"""Export the graphs that ship with the bundled models. Run this after editing the model's code."""

import shutil

from hf_medintake.pretrained import TASKS, pretrained_path
from hf_medintake.runtime.checkpoint import Checkpoint, locate
from hf_medintake.runtime.graphs import SHIPPED, export_graphs, graph_key, store_graphs


def main() -> None:
    checkpoints = (Checkpoint.read(locate(pretrained_path(task))) for task in TASKS)
    by_key = {graph_key(checkpoint): checkpoint for checkpoint in checkpoints}
    graphs = {key: export_graphs(checkpoint) for key, checkpoint in by_key.items()}
    shutil.rmtree(SHIPPED, ignore_errors=True)
    for key in graphs:
        store_graphs(graphs[key], SHIPPED / key)


if __name__ == "__main__":
    main()
