"""Settings that only the web server needs."""

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from foilsmith.formats.limits import MAX_FILE_BYTES, MEGABYTE


class WebSettings(BaseSettings):
    """Each field is read from `FOILSMITH_<FIELD>`."""

    model_config = SettingsConfigDict(env_prefix="FOILSMITH_", env_ignore_empty=True, frozen=True)

    max_upload_mb: int = Field(default=100, ge=1, le=MAX_FILE_BYTES // MEGABYTE)
    # The address of a reverse proxy whose X-Forwarded-For and X-Forwarded-Proto are believed.
    trusted_proxy: str | None = None

    @property
    def max_upload_bytes(self) -> int:
        return self.max_upload_mb * MEGABYTE
