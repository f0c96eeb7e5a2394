"""The Transformer teachers: PEFT adapters on a public base. These need torch."""
