import subprocess

import pytest
from kombu.exceptions import OperationalError

from foilsmith.core.settings import Settings
from foilsmith.tasks.broker import create_celery
from tests.services import Redis, free_port, installed


class RedisWithTls(Redis):
    """Its certificate is signed by itself, for the name localhost."""

    def _prepare(self):
        super()._prepare()
        self.tls_port = free_port()
        making = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost"
        subprocess.run(making.split(), cwd=self.folder, check=True, capture_output=True)
        with (self.folder / "redis.conf").open("a") as file:
            file.write(f"\ntls-port {self.tls_port}\ntls-auth-clients no")
            file.write("\ntls-cert-file cert.pem\ntls-key-file key.pem")


def test_a_certificate_must_be_trusted_and_name_the_host():
    def connect(host, query=""):
        url = f"rediss://:{server.password}@{host}:{server.tls_port}/0{query}"
        with create_celery(Settings(broker_url=url)).connection_for_write() as connection:
            return connection.ensure_connection(max_retries=0).connected

    with installed(RedisWithTls) as server:
        trusting = f"?ssl_ca_certs={server.folder / 'cert.pem'}"
        assert connect("localhost", trusting)
        for address in (("localhost",), ("127.0.0.1", trusting)):
            with pytest.raises(OperationalError, match="certificate verify failed"):
                connect(*address)
