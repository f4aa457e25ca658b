from pathlib import Path

from pydantic import BaseModel, Field, SecretStr

DATABASE = "myna.db"
LEDGER = "erasures.jsonl"
TUNED_MODELS = Path("models", "tuned")


class StorageSettings(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    key: SecretStr | None = None
    key_file: Path | None = None
    keep_days: float = Field(90, gt=0)
