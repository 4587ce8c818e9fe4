"""A certificate authority and a Kerberos realm that exist only in the cluster's folder."""

import secrets
from pathlib import Path

from .hadoop_files import Properties
from .processes import Server, is_listening, run

_REALM = "FEDQ.TEST"
_USER = f"fedq@{_REALM}"
_SERVICE = f"HTTP/localhost@{_REALM}"


def make_certificates(folder: Path) -> Properties:
    """Writes ca.pem and a certificate for the name localhost, and returns ssl-server.xml."""
    folder.mkdir()
    request = ["openssl", "req", "-x509", "-nodes", "-days", "365", "-newkey", "rsa:2048"]
    run(*request, "-subj", "/CN=fedq test CA", "-keyout", folder / "ca.key", "-out", folder / "ca.pem")
    run(
        *request,
        *("-subj", "/CN=localhost", "-keyout", folder / "server.key", "-out", folder / "server.pem"),
        *("-CA", folder / "ca.pem", "-CAkey", folder / "ca.key"),
        *("-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE"),
    )
    password = secrets.token_hex(16)
    run(
        *("openssl", "pkcs12", "-export", "-in", folder / "server.pem", "-inkey", folder / "server.key"),
        *("-out", folder / "server.p12", "-passout", f"pass:{password}"),
    )
    return {
        "ssl.server.keystore.type": "pkcs12",
        "ssl.server.keystore.location": folder / "server.p12",
        "ssl.server.keystore.password": password,
    }


class Realm:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = folder / "krb5.conf"
        self.client_environment = {
            "KRB5_CONFIG": str(self.settings),
            "KRB5CCNAME": f"FILE:{folder / 'tickets'}",
        }

    def start(self, port: int) -> None:
        """Starts the KDC, and gets a ticket for the user fedq."""
        self.folder.mkdir()
        self.settings.write_text(f"""\
[libdefaults]
  default_realm = {_REALM}
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  qualify_shortname = ""
  rdns = false
  udp_preference_limit = 1
[realms]
  {_REALM} = {{
    kdc = 127.0.0.1:{port}
    kdc_listen = 127.0.0.1:{port}
    kdc_tcp_listen = 127.0.0.1:{port}
    database_name = {self.folder / "principals"}
    key_stash_file = {self.folder / "stash"}
  }}
""")
        environment = self.client_environment | {"KRB5_KDC_PROFILE": str(self.settings)}
        run("/usr/sbin/kdb5_util", "create", "-s", "-P", secrets.token_hex(16), environment=environment)
        for principal, keytab in ((_SERVICE, "http.keytab"), (_USER, "fedq.keytab")):
            admin = ["/usr/sbin/kadmin.local", "-p", "admin"]
            run(*admin, "addprinc", "-randkey", principal, environment=environment)
            run(*admin, "ktadd", "-k", self.folder / keytab, principal, environment=environment)
        kdc = Server(self.folder)
        kdc.start(["/usr/sbin/krb5kdc", "-n"], environment)
        kdc.wait_until(lambda: is_listening(port))
        run("kinit", "-k", "-t", self.folder / "fedq.keytab", _USER, environment=environment)

    def core_site(self) -> Properties:
        return {
            "hadoop.http.filter.initializers": "org.apache.hadoop.security.AuthenticationFilterInitializer",
            "hadoop.http.authentication.type": "kerberos",
            "hadoop.http.authentication.kerberos.principal": _SERVICE,
            "hadoop.http.authentication.kerberos.keytab": self.folder / "http.keytab",
        }
