"""Export the graphs that ship with the bundled model. Run this after editing the model's code."""

import shutil

from hf_medintake.runtime.checkpoint import Checkpoint, locate
from hf_medintake.runtime.graphs import SHIPPED, export_graphs, graph_key, store_graphs


def main() -> None:
    checkpoint = Checkpoint.read(locate(None))
    graphs = export_graphs(checkpoint)
    shutil.rmtree(SHIPPED, ignore_errors=True)
    store_graphs(graphs, SHIPPED / graph_key(checkpoint))


if __name__ == "__main__":
    main()
