package io.freshet.mysql.binlog;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import io.freshet.mysql.Connections;
import java.io.IOException;
import java.net.SocketException;
import java.sql.SQLException;
import java.util.Map;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.export.SslMode;
import org.mariadb.jdbc.plugin.TlsSocketPlugin;
import org.mariadb.jdbc.plugin.tls.main.DefaultTlsSocketPlugin;

/** Gives the binary log's client the TLS settings that the driver takes from the URL. */
final class Tls {
  private Tls() {}

  static void configure(BinaryLogClient client, Connections connections) throws SQLException {
    Configuration settings = connections.configuration(Map.of());
    SslMode mode = settings.sslMode();
    if (mode == SslMode.DISABLE) {
      return;
    }
    HostAddress host = settings.addresses().get(0);
    ExceptionFactory faults = new ExceptionFactory(settings, host);
    TlsSocketPlugin plugin = new DefaultTlsSocketPlugin();
    // Given no authority, the driver's trust manager leaves its check to the driver's own login.
    boolean systemTrust =
        mode != SslMode.TRUST && settings.serverSslCert() == null && settings.trustStore() == null;
    SSLSocketFactory factory =
        TlsSocketPlugin.newSslSocketFactory(
            plugin.getKeyManager(settings, faults),
            systemTrust ? null : plugin.getTrustManager(settings, faults, host),
            faults);
    client.setSSLMode(
        connections.address().properties().containsKey("sslMode")
            ? SSLMode.REQUIRED
            : SSLMode.PREFERRED);
    client.setSslSocketFactory(
        plain -> {
          try {
            SSLSocket socket = (SSLSocket) factory.createSocket(plain, host.host, host.port, true);
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm(
                mode == SslMode.VERIFY_FULL ? "HTTPS" : null);
            socket.setSSLParameters(parameters);
            return socket;
          } catch (IOException e) {
            throw (SocketException) new SocketException(e.getMessage()).initCause(e);
          }
        });
  }
}
