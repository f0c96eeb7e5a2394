"""The data that the bundled model learns from and is measured on."""
