"""Training, distillation and publishing, all through `transformers.Trainer`."""
