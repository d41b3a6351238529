"""Drafts a migration from the difference between the tables and the migrations so far."""

import sys
import tempfile
from pathlib import Path

from alembic import command
from alembic.script import ScriptDirectory

from foilsmith.core.settings import Settings
from foilsmith.storage.database import Database, migration_config
from foilsmith.storage.migrations.drafting import import_tables


def draft(message: str) -> None:
    import_tables()
    config = migration_config()
    number = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
    with tempfile.TemporaryDirectory() as home:
        database = Database(Settings(home=Path(home), database_url=""))
        with database.engine.begin() as connection:
            config.attributes["connection"] = connection
            command.revision(config, message, autogenerate=True, rev_id=f"{number:04}")
        database.close()


if __name__ == "__main__":
    draft(" ".join(sys.argv[1:]))
