package fedq.router;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivilegedExceptionAction;
import java.security.cert.Certificate;
import java.util.Base64;
import java.util.Collections;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.hadoop.security.authentication.client.AuthenticationException;
import org.apache.hadoop.security.ssl.SSLFactory;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** How the federation's web pages are reached, as Hadoop's configuration says. */
final class WebAccess {
  private static final String AUTHENTICATION = "hadoop.http.authentication.";
  private static final String TRUST_STORE = "ssl.client.truststore.";
  private static final int SILENCE_MILLIS = 15_000;
  private static final int PEM_LINE = 64;

  final boolean usesHttps;
  final boolean usesKerberos;
  final boolean wantsUserName;
  private final Configuration configuration;

  WebAccess(Configuration configuration) {
    this.configuration = configuration;
    usesHttps = YarnConfiguration.useHttps(configuration);
    usesKerberos = configuration.getTrimmed(AUTHENTICATION + "type", "").equals("kerberos");
    wantsUserName =
        !usesKerberos
            && !configuration.getBoolean(AUTHENTICATION + "simple.anonymous.allowed", true);
  }

  String url(String host, int port) {
    boolean needsBrackets = host.contains(":") && !host.startsWith("[");
    return (usesHttps ? "https://" : "http://") + (needsBrackets ? "[" + host + "]" : host) + ":"
        + port;
  }

  /** The certificates of Hadoop's trust store for clients, as PEM. Empty if it has none. */
  String trustedCertificates() throws IOException {
    Configuration ssl = new Configuration(false);
    ssl.addResource(configuration.get(SSLFactory.SSL_CLIENT_CONF_KEY, "ssl-client.xml"));
    String location = ssl.getTrimmed(TRUST_STORE + "location", "");
    if (!usesHttps || location.isEmpty()) {
      return "";
    }
    try (InputStream file = Files.newInputStream(Paths.get(location))) {
      KeyStore store = KeyStore.getInstance(ssl.get(TRUST_STORE + "type", "jks"));
      char[] password = ssl.getPassword(TRUST_STORE + "password");
      store.load(file, password == null || password.length == 0 ? null : password);
      StringBuilder pem = new StringBuilder();
      for (String alias : Collections.list(store.aliases())) {
        pem.append(asPem(store.getCertificate(alias)));
      }
      return pem.toString();
    } catch (GeneralSecurityException | IOException fault) {
      throw new IOException("the trust store " + location + " cannot be read: " + fault, fault);
    }
  }

  /** The page /conf of the server at that URL. */
  Configuration readSettings(String url) throws IOException {
    PrivilegedExceptionAction<JsonNode> read = () -> fetch(URI.create(url + "/conf?format=json"));
    Configuration settings = new Configuration(false);
    try {
      for (JsonNode entry : UserGroupInformation.getLoginUser().doAs(read).path("properties")) {
        settings.set(entry.path("key").asText(), entry.path("value").asText());
      }
    } catch (InterruptedException stop) {
      Thread.currentThread().interrupt();
      throw new IOException(stop);
    }
    return settings;
  }

  private JsonNode fetch(URI page) throws IOException {
    SSLFactory tls = usesHttps ? new SSLFactory(SSLFactory.Mode.CLIENT, configuration) : null;
    try {
      if (tls != null) {
        tls.init();
      }
      HttpURLConnection connection =
          new AuthenticatedURL(null, opened -> configure(opened, tls))
              .openConnection(page.toURL(), new AuthenticatedURL.Token());
      connection.setRequestProperty("Accept", "application/json");
      try (InputStream body = connection.getInputStream()) {
        return new ObjectMapper().readTree(body);
      }
    } catch (AuthenticationException | GeneralSecurityException fault) {
      throw new IOException(fault);
    } finally {
      if (tls != null) {
        tls.destroy();
      }
    }
  }

  private static HttpURLConnection configure(HttpURLConnection connection, SSLFactory tls)
      throws IOException {
    connection.setConnectTimeout(SILENCE_MILLIS);
    connection.setReadTimeout(SILENCE_MILLIS);
    connection.setInstanceFollowRedirects(false);
    return tls == null ? connection : tls.configure(connection);
  }

  private static String asPem(Certificate certificate) throws GeneralSecurityException {
    if (certificate == null) {
      return "";
    }
    Base64.Encoder lines = Base64.getMimeEncoder(PEM_LINE, "\n".getBytes(US_ASCII));
    return "-----BEGIN CERTIFICATE-----\n" + lines.encodeToString(certificate.getEncoded())
        + "\n-----END CERTIFICATE-----\n";
  }
}
