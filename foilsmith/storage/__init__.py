"""Tables, migrations and job transitions."""
