"""For `trust_remote_code=True` in a checkout. A wheel has the real code here."""

from hf_medintake.model import DrugUseTokenizer  # noqa: F401
