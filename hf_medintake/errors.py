"""The error whose message is meant for users."""


class MedIntakeError(ValueError):
    """Bad input. The message is one line that names the cause and, where there is one, the fix."""
