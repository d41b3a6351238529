"""The Celery app, submission, schedules and the sweeper."""
