package io.freshet.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A TCP proxy on loopback in front of a test's server, which can fail as a network does. */
public final class Link implements AutoCloseable {
  private enum State {
    WHOLE,
    CUT,
    SILENT
  }

  private final String host;
  private final int port;
  private final ServerSocket listener;
  private final Set<Socket> sockets = new HashSet<>();
  private final Set<Socket> stranded = new HashSet<>();
  private State state = State.WHOLE;

  private Link(String host, int port) throws IOException {
    this.host = host;
    this.port = port;
    listener = new ServerSocket(0, 200, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
  }

  /** A link to a server's {@code host:port}. */
  public static Link to(String address) {
    int colon = address.lastIndexOf(':');
    try {
      Link link =
          new Link(address.substring(0, colon), Integer.parseInt(address.substring(colon + 1)));
      start(link::accept);
      return link;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The host and port that clients use. */
  public String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  /** A URL of the server, changed to lead through this link. */
  public String through(String url) {
    return url.replace(host + ":" + port, address());
  }

  /** Closes every connection, and each new one until {@link #mend}. */
  public synchronized void cut() {
    state = State.CUT;
    List.copyOf(sockets).forEach(this::discard);
  }

  /** Keeps all connections open and takes new ones, but passes nothing on until {@link #mend}. */
  public synchronized void silence() {
    state = State.SILENT;
  }

  /** Silences the present connections for good, as a firewall that forgets them. New ones work. */
  public synchronized void strand() {
    stranded.addAll(sockets);
  }

  /** Ends a cut or a silence. What was held back is delivered. */
  public synchronized void mend() {
    state = State.WHOLE;
    notifyAll();
  }

  @Override
  public void close() {
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      cut();
    }
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        start(() -> serve(client));
      }
    } catch (IOException e) {
      close();
    }
  }

  private void serve(Socket client) {
    Socket server = new Socket();
    try {
      if (admit(client, server)) {
        server.connect(new InetSocketAddress(host, port));
        start(() -> pump(server, client));
        pump(client, server);
      }
    } catch (IOException e) {
      // The server is down, which the client learns from its own connection's end.
    } finally {
      discard(client);
      discard(server);
    }
  }

  private synchronized boolean admit(Socket client, Socket server) {
    return state != State.CUT && sockets.addAll(List.of(client, server));
  }

  /** The end of a connection is held back like its bytes. */
  private void pump(Socket from, Socket to) {
    byte[] buffer = new byte[1 << 15];
    try {
      to.setTcpNoDelay(true);
      for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
        awaitPassage(from);
        to.getOutputStream().write(buffer, 0, length);
      }
    } catch (IOException e) {
      // One side is gone, and the other goes below.
    }
    awaitPassage(from);
    discard(from);
    discard(to);
  }

  private synchronized void awaitPassage(Socket from) {
    try {
      while (!from.isClosed() && (state == State.SILENT || stranded.contains(from))) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void discard(Socket socket) {
    sockets.remove(socket);
    stranded.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      notifyAll();
    }
  }

  private static void start(Runnable work) {
    Thread thread = new Thread(work, "link");
    thread.setDaemon(true);
    thread.start();
  }
}
