"""Telling transformers of our classes, each as late as it can be told.

A program that loads only other models imports none of our torch code, and keeps its pipelines.
"""

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple

import wrapt


class Architecture(NamedTuple):
    """The classes of one `model_type`, each as "module.Class"."""

    config: str
    tokenizer: str
    models: dict[str, str]  # by Auto class
    pipelines: dict[str, str]  # by task


ARCHITECTURES = (
    Architecture(
        config="configuration_medintake.MedIntakeConfig",
        tokenizer="tokenization_medintake.MedIntakeTokenizer",
        models={
            "AutoModel": "modeling_medintake.MedIntakeModel",
            "AutoModelForSequenceClassification": (
                "modeling_medintake.MedIntakeForSequenceClassification"
            ),
        },
        pipelines={"text-classification": "pipeline_medintake.MedIntakePipeline"},
    ),
    Architecture(
        config="configuration_drug_use.DrugUseConfig",
        tokenizer="tokenization_drug_use.DrugUseTokenizer",
        models=dict.fromkeys(
            ["AutoModel", "AutoModelForSequenceClassification"],
            "modeling_drug_use.MedIntakeForDrugUse",
        ),
        pipelines={"drug-use": "pipeline_drug_use.DrugUsePipeline"},
    ),
)

CLASSES = {
    reference.partition(".")[2]: reference
    for config, tokenizer, models, pipelines in ARCHITECTURES
    for reference in (config, tokenizer, *models.values(), *pipelines.values())
}


def load_class(reference: str) -> Any:
    return getattr(import_module(_module_of(reference)), reference.partition(".")[2])


def register_when_needed() -> None:
    """Arrange for the Auto classes to know our models, whichever package is imported first."""
    for architecture in ARCHITECTURES:
        for auto_module, reference, register in (
            ("configuration_auto", architecture.config, _register_config),
            ("tokenization_auto", architecture.tokenizer, _register_tokenizer),
        ):
            # In two steps, as the Auto module may be imported while ours is only half run.
            ours = _module_of(reference)
            _after_import(ours, partial(register, architecture))
            _after_import(f"transformers.models.auto.{auto_module}", partial(import_module, ours))


def _module_of(reference: str) -> str:
    return f"{__package__}.{reference.partition('.')[0]}"


def _after_import(module: str, action: Callable[[], object]) -> None:
    wrapt.register_post_import_hook(lambda _: action(), module)


def _register_config(architecture: Architecture) -> None:
    from transformers import AutoConfig

    config = load_class(architecture.config)
    AutoConfig.register(config.model_type, config)
    register_models = cache(partial(_register_models, architecture))

    # The Auto classes and `pipeline` all make the config before they look for a class.
    def initialise(original: Callable[..., None], _: Any, args: Any, kwargs: Any) -> None:
        register_models()
        original(*args, **kwargs)

    wrapt.wrap_function_wrapper(config, "__init__", initialise)


def _register_tokenizer(architecture: Architecture) -> None:
    from transformers import AutoTokenizer

    tokenizer = load_class(architecture.tokenizer)
    AutoTokenizer.register(load_class(architecture.config), tokenizer_class=tokenizer)


def _register_models(architecture: Architecture) -> None:
    import transformers

    config = load_class(architecture.config)
    for auto_class, reference in architecture.models.items():
        getattr(transformers, auto_class).register(config, load_class(reference))
    for task, reference in architecture.pipelines.items():
        _register_pipeline(task, load_class(reference), config)


def _register_pipeline(task: str, ours: type, config: type) -> None:
    """`pipeline` picks its class by task alone, so other models are passed to the one they had."""
    from transformers import AutoModelForSequenceClassification
    from transformers.pipelines import PIPELINE_REGISTRY

    if task not in PIPELINE_REGISTRY.supported_tasks:
        PIPELINE_REGISTRY.register_pipeline(task, ours, AutoModelForSequenceClassification)
        return
    entry = PIPELINE_REGISTRY.supported_tasks[task]
    theirs = entry["impl"]
    if isinstance(theirs, str):
        module, _, name = theirs.rpartition(".")
        theirs = getattr(import_module(module), name)

    def choose(_: type, model: Any, **kwargs: Any) -> Any:
        return (ours if isinstance(model.config, config) else theirs)(model=model, **kwargs)

    entry["impl"] = type(theirs.__name__, (theirs,), {"__new__": choose})
