"""The dictionary of the drug-named-entity-recognition package."""

import bz2
import pickle
from functools import cache
from importlib.metadata import distribution


@cache
def catalogue() -> dict[str, tuple[str, dict]]:
    """For each name, its generic name and the package's facts about that drug."""
    # Importing the package would unpickle a cache from the home folder, so only its data is read.
    path = distribution("drug-named-entity-recognition").locate_file(
        "drug_named_entity_recognition/drug_ner_dictionary.pkl.bz2"
    )
    with bz2.open(str(path)) as file:
        data = pickle.load(file)
    facts = data["drug_canonical_to_data"]
    return {
        name: (generic, facts.get(generic, {}))
        for name, (generic, *_) in data["drug_variant_to_canonical"].items()
    }
